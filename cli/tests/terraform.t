User data in a Terraform heredoc is a host, with values from the variables.

  $ cat > main.tf <<'END'
  > variable "minutes" { default = 20 }
  > resource "openstack_compute_instance_v2" "worker" {
  >   user_data = <<-EOF
  >     #cloud-config
  >     write_files:
  >     - path: /etc/condor/config.d/10-site
  >       content: |
  >         CONDOR_HOST = ${openstack_compute_instance_v2.cm.access_ip_v4}
  >         DAEMON_LIST = MASTER, STARTD
  >         CLAIM_WORKLIFE = ${var.minutes * 60}
  >         START = (TotalCpus > 1
  >   EOF
  > }
  > END
  $ echo 'minutes = 45' > terraform.tfvars
  $ condor-policy config --config . CLAIM_WORKLIFE | grep 'sets it'
      main.tf:10  sets it      CLAIM_WORKLIFE = 2700
  $ condor-policy lint . | grep '^main'
  main.tf:11:17: error: the startd will not start, since START does not parse: this '(' is never closed [expression-syntax]

So is user data in a file of its own.

  $ rm main.tf
  $ cat > worker.yaml <<'END'
  > #cloud-config
  > runcmd:
  >   - echo "CLAIM_WORKLIFE = 600" >> /etc/condor/condor_config.local
  > END
  $ condor-policy config --config . CLAIM_WORKLIFE | grep 'sets it'
      worker.yaml:3  sets it      CLAIM_WORKLIFE = 600
