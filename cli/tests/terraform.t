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
  $ condor-policy config --config . CLAIM_WORKLIFE
  CLAIM_WORKLIFE = 2700
    on worker
    assignments:
      built in    overwritten  CLAIM_WORKLIFE = 1200
      main.tf:10  sets it      CLAIM_WORKLIFE = 2700
  
  Also has: HTCondor's packaged security settings (its package installs them), the address of the
            central manager (a part of a deployment may leave it to others) and main.tf (it is no
            config, but shows settings that a host may get).
  $ condor-policy lint . | grep '^main'
  main.tf:11:17: error: the startd will not start, since START does not parse: this '(' is never closed [expression-syntax]

So is user data in a file of its own.

  $ rm main.tf
  $ cat > worker.yaml <<'END'
  > #cloud-config
  > runcmd:
  >   - echo "CLAIM_WORKLIFE = 600" >> /etc/condor/condor_config.local
  > END
  $ condor-policy config --config . CLAIM_WORKLIFE
  CLAIM_WORKLIFE = 600
    on worker
    assignments:
      built in       overwritten  CLAIM_WORKLIFE = 1200
      worker.yaml:3  sets it      CLAIM_WORKLIFE = 600
  
  Also has: HTCondor's packaged security settings (its package installs them) and the address of the
            central manager (a part of a deployment may leave it to others).
