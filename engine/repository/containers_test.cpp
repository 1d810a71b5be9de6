#include <doctest/doctest.h>

#include "engine/repository/readers.h"
#include "engine/repository/shell/testing.h"

namespace condor_policy::repository {
namespace {

std::string found(const shell::TestFiles& files) { return shell::sketchOf(files, readDeployments); }

TEST_CASE("a Dockerfile copies, writes and sets") {
  CHECK_EQ(found({{"wn/Dockerfile", R"(ARG D=condor
FROM x AS first
RUN echo 'Z = 1' > /z
FROM alma
ARG D
ENV N=4 \
  # a comment
    _condor_B="x y"
WORKDIR /etc/$D
COPY conf/*.conf config.d/
COPY --chown=a wn/s.conf /etc/supervisord.d/
COPY --from=first /z config.d/z
COPY <<EOF condor_config.local
A = $N $(B) \$ENV(C)
EOF
RUN yum -y install condor && \
    echo "C = $N" >> condor_config.local
)"},
                  {"wn/conf/a.conf", ""},
                  {"wn/conf/b.txt", ""},
                  {"wn/s.conf", ""}}),
           "condor_config.local: A = 4 $(B) $ENV(C)\nC = 4\na.conf from wn/conf/a.conf\nz: Z = 1\ns.conf "
           "from wn/s.conf\n_condor_B=x y");
}

const shell::TestFiles kImages = {
    {"base/Dockerfile",
     "FROM alma\nENV HOST=\"\" CPUS=1\nCOPY t.in run.sh /opt/\nENTRYPOINT [\"tini\", \"--\", "
     "\"/opt/run.sh\"]"},
    {"base/t.in", "A = $HOST $CPUS $ROLE\n"},
    {"base/run.sh",
     "#!/bin/sh\nexport ROLE=$1\nenvsubst </opt/t.in >/etc/condor/config.d/t\nexec condor_master"},
    {"wn/Dockerfile", "FROM site/condor-base:1\nCMD [\"wn\"]"},
};

shell::TestFiles withImages(shell::TestFiles files) {
  files.insert(files.end(), kImages.begin(), kImages.end());
  return files;
}

TEST_CASE("an entrypoint is followed, through the image that another is built on") {
  CHECK_EQ(found(kImages), "t: A = ? 1 wn");
}

TEST_CASE("compose") {
  CHECK_EQ(found(withImages({{"compose.yaml", R"(
services:
  wn:
    build: wn
    env_file: wn.env
    command: "'big one'"
    environment: [ "HOST=${CM:-none}", "_condor_START=$$(X) && $OPEN" ]
    volumes: [ "./x.conf:/etc/condor/config.d/x:ro", "logs:/var/log/condor" ]
  db: { image: postgres }
)"},
                             {".env", "CM='cm.example.org'\n"},
                             {"wn.env", "CPUS=8 # all\r\n"},
                             {"x.conf", ""}})),
           "t: A = cm.example.org 8 big one\nx from x.conf\n_condor_START=$(X) && ?");
}

TEST_CASE("ConfigMaps go where they are mounted") {
  CHECK_EQ(found({{"k8s/maps.yaml", R"(
apiVersion: v1
kind: ConfigMap
metadata: { name: m }
data: { a: "A = 1", b: "B = 1", N: 4, spare: "DAEMON_LIST = MASTER\nCONDOR_HOST = cm\n" }
)"},
                  {"k8s/kustomization.yaml", "configMapGenerator: [ { name: g, files: [ c=c.conf ] } ]"},
                  {"k8s/c.conf", "C = 1"},
                  {"k8s/pod.yaml", R"(
apiVersion: v1
kind: Pod
metadata: { name: wn }
spec:
  volumes: [ { name: v, configMap: { name: m } }, { name: g, configMap: { name: g } }, { name: e, emptyDir: {} } ]
  initContainers:
    - { command: [ sh, -c, "cp /in/b /out/" ], volumeMounts: [ { name: v, mountPath: /in }, { name: e, mountPath: /out } ] }
  containers:
    - env:
        - { name: N, valueFrom: { configMapKeyRef: { name: m, key: N } } }
        - { name: _condor_X, value: '$(N) $(KNOB) $$(N)' }
      volumeMounts:
        - { name: v, mountPath: /etc/condor/condor_config.local, subPath: a }
        - { name: e, mountPath: /etc/condor/config.d }
        - { name: g, mountPath: /etc/condor/config.d/c, subPath: c }
)"}}),
           "[wn]\ncondor_config.local: A = 1\nb: B = 1\nc: C = 1\n_condor_X=4 $(KNOB) $(N)\n[m]\n+: "
           "DAEMON_LIST = MASTER\nCONDOR_HOST = cm");
}

TEST_CASE("a chart is rendered with its values, and what they switch off is kept") {
  CHECK_EQ(
      found({{"c/Chart.yaml", "name: c"},
             {"c/values.yaml", "{ wn: { cpus: 8 }, global: { cm: head } }"},
             {"c/charts/wn/Chart.yaml", "name: wn"},
             {"c/charts/wn/values.yaml", "{ cpus: 1, gpu: false }"},
             {"c/charts/wn/files/b", "B = {{ .Values.cpus }}\nC = 2\n"},
             {"c/charts/wn/templates/_helpers.tpl", "{{ define \"name\" }}{{ .Release.Name }}-wn{{ end }}"},
             {"c/charts/wn/templates/all.yaml", R"(kind: ConfigMap
metadata:
  name: {{ include "name" . }}
data:
  a: |
    A = {{ .Values.global.cm }} {{ .Values.unset }}
    {{- if .Values.gpu }}
    use FEATURE : GPUs
    {{- end }}
    {{- if .Capabilities.APIVersions.Has "x" }}
    X = 1
    {{- end }}
  b: |
{{ tpl (.Files.Get "files/b") . | indent 4 }}
{{- if .Values.gpu }}
  off: |
    DAEMON_LIST = MASTER
    CONDOR_HOST = cm
{{- end }}
---
kind: Deployment
spec:
  template:
    spec:
      volumes: [ { name: v, configMap: { name: {{ template "name" . }} } } ]
      containers: [ { volumeMounts: [ { name: v, mountPath: /etc/condor/config.d } ] } ]
)"}}),
      "a: A = head ?\n<X = 1\n>\n~use FEATURE : GPUs\n>\nb: B = 8\nC = 2\n~+: DAEMON_LIST = "
      "MASTER\nCONDOR_HOST = cm");
}

}  // namespace
}  // namespace condor_policy::repository
