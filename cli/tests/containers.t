An image, its entrypoint and a chart make one host.

  $ mkdir -p worker chart/templates
  $ cat > worker/Dockerfile <<'EOF'
  > FROM htcondor/execute:lts
  > COPY start.sh /
  > ENTRYPOINT ["/start.sh"]
  > EOF
  $ cat > worker/start.sh <<'END'
  > #!/bin/sh
  > cat > /etc/condor/config.d/10-size <<EOF
  > NUM_CPUS = ${CPUS:-1}
  > MEMORY = \$(NUM_CPUS) * 2048
  > EOF
  > exec condor_master -f
  > END
  $ echo 'name: pool' > chart/Chart.yaml
  $ printf 'cpus: 8\nmanager: cm.example.org\n' > chart/values.yaml
  $ cat > chart/templates/worker.yaml <<'EOF'
  > kind: ConfigMap
  > metadata: {name: policy}
  > data:
  >   50-policy: |
  >     CONDOR_HOST = {{ .Values.manager }}
  >     START = (TARGET.RequestCpus > 1
  > ---
  > kind: Pod
  > metadata: {name: worker}
  > spec:
  >   volumes: [{name: policy, configMap: {name: policy}}]
  >   containers:
  >     - image: example/worker:1
  >       env: [{name: CPUS, value: {{ quote .Values.cpus }}}]
  >       volumeMounts: [{name: policy, mountPath: /etc/condor/config.d/50-policy, subPath: 50-policy}]
  > EOF

A value passes from values.yaml, through the pod's environment, to the file that the entrypoint writes.

  $ condor-policy config --config . MEMORY | head -n 1
  MEMORY = 8 * 2048

A finding points into the chart.

  $ condor-policy lint . | head -n 3
  chart/templates/worker.yaml:6:13: error: the startd will not start, since START does not parse: this '(' is never closed [expression-syntax]
      START = (TARGET.RequestCpus > 1
              ^

A change of a value is a change of a knob.

  $ mkdir ../after && cp -r . ../after && sed -i s/8/16/ ../after/chart/values.yaml
  $ condor-policy diff . ../after | grep -A 2 NUM_CPUS
  NUM_CPUS on worker
    - 8    (worker/start.sh:3, from cpus at chart/values.yaml:1)
    + 16    (../after/worker/start.sh:3, from cpus at ../after/chart/values.yaml:1)
  --
  MEMORY on worker, through NUM_CPUS
    - 8 * 2048    (worker/start.sh:4, from cpus at chart/values.yaml:1)
    + 16 * 2048    (../after/worker/start.sh:4, from cpus at ../after/chart/values.yaml:1)
