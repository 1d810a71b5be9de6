Every secret here has "plum" in it.

  $ mkdir old && cat > old/worker.conf <<'END'
  > DAEMON_LIST = MASTER, STARTD, SCHEDD
  > SITE_DB_PASSWORD = plum-one
  > PREEEMPT = False
  > # OLD_PASSWORD = plum-old
  > Pw = plumpudding1
  > API_TOKEN = $(Pw)
  > SITE_PASWORD = plum-typo1 # rotate yearly
  > STARTD_CRON_JOBLIST = site
  > STARTD_CRON_site_ARGS = --token=plum-flag1 --password plum-next1 -p $(Pw) --verbose
  > STARTD_CRON_site_ENV = "HOME=/tmp VAULT_TOKEN=plum-env1 LANG=C"
  > SITE_URL = https://ann:plum-url1@db.example.org/condor
  > ClientSecret = plum(unparsed1
  > SiteToken = plum_attr1
  > STARTD_ATTRS = ClientSecret SiteToken
  > START = TARGET.AccessToken == "plum-start1" && KeybordIdle > 1
  > SIGNING_SECRET @=end
  >   plum-block1
  > @end
  > LONG_PASSWORD = plum-first1 \
  >   plum-second1
  > SEC_PASSWORD_FILE = /etc/condor/pool_password1
  > SEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD, IDTOKENS
  > MAX_TOKENS = 1
  > END
  $ mkdir new && sed 's/plum-one/plum-two/; /^START /!s/1/2/g; s/start1/start2/; s/, IDTOKENS//' old/worker.conf > new/worker.conf
  $ condor-policy diff old new --select syntax-error | grep -v '^$' | sed 's/  *(.*)$//'
  1 policy behaves differently; 14 values change.
  START on new
    - TARGET.AccessToken == "<secret>" && KeybordIdle > 1
    + TARGET.AccessToken == "<secret>" && KeybordIdle > 1
    the secret has changed, and is not shown
    for a job with AccessToken = "<secret>" and KeybordIdle = 2, it was true and is now false
  SITE_DB_PASSWORD on new
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  Pw on new
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  API_TOKEN on new, through Pw
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  SITE_PASWORD on new
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  STARTD_CRON_site_ARGS on new
    - --token=<secret> --password <secret> -p <secret> --verbose
    + --token=<secret> --password <secret> -p <secret> --verbose
    the secret has changed, and is not shown
  STARTD_CRON_site_ENV on new
    - "HOME=/tmp VAULT_TOKEN=<secret> LANG=C"
    + "HOME=/tmp VAULT_TOKEN=<secret> LANG=C"
    the secret has changed, and is not shown
  SITE_URL on new
    - https://ann:<secret>@db.example.org/condor
    + https://ann:<secret>@db.example.org/condor
    the secret has changed, and is not shown
  ClientSecret on new
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  SiteToken on new
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  SIGNING_SECRET on new
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  LONG_PASSWORD on new
    - <secret>
    + <secret>
    the secret has changed, and is not shown
  SEC_PASSWORD_FILE on new
    - /etc/condor/pool_password1
    + /etc/condor/pool_password2
  SEC_DEFAULT_AUTHENTICATION_METHODS on new
    - PASSWORD, IDTOKENS
    + PASSWORD
  MAX_TOKENS on new
    - 1
    + 2
  Built-in defaults:
    SEC_TOKEN_POOL_SIGNING_KEY_FILE follows SEC_PASSWORD_FILE
  Compared 1 host as HTCondor 25.7.2.
  $ condor-policy lint old --select knob-typo,trailing-comment,expressions | sed '/^Read/,$d'
  old/worker.conf:3:1: warning: PREEEMPT has no effect: it is not a knob; did you mean PREEMPT? [knob-typo]
  PREEEMPT = False
  ^~~~~~~~
    fix (safe): write PREEMPT
  
  old/worker.conf:7:27: warning: this is not a comment: it is part of the value of SITE_PASWORD [trailing-comment]
  SITE_PASWORD = <secret>
                 ^~~~~~~~
    fix (changes behaviour): move the comment to a line of its own
  
  old/worker.conf:12:16: warning: ClientSecret is left out of the ad: without double quotes, its text does not parse [unquoted-string]
  ClientSecret = <secret>
                 ^~~~~~~~
    fix (changes behaviour): put it in double quotes
  
  old/worker.conf:13:13: warning: SiteToken is advertised as UNDEFINED: without double quotes, <secret> is read as an attribute, not as a string [unquoted-string]
  SiteToken = <secret>
              ^~~~~~~~
    fix (changes behaviour): put it in double quotes
  
  old/worker.conf:15:48: warning: KeybordIdle is always UNDEFINED in START: HTCondor's attribute is KeyboardIdle [attribute-never-defined]
  START = TARGET.AccessToken == "<secret>" && KeybordIdle > 1
                                              ^~~~~~~~~~~
    fix (changes behaviour): write KeyboardIdle
  

No report of any command has one, not even of a line that HTCondor refuses.

  $ printf 'LOST_PASSWORD plum-sign\nexport MY_TOKEN=plum-export\n' >> new/worker.conf
  $ printf 'executable = x\nenvironment = "JOB_TOKEN=plum-job"\nqueue\n' > job.sub
  $ report() { condor-policy "$@" > out 2>&1; test -s out || echo "no report from $*"; grep -i plum out; true; }
  $ for format in text json sarif github gitlab junit; do report lint new --format $format; done
  $ for format in text json markdown; do report diff old new --format $format; done
  $ for format in text json; do
  >   report lint new --diff --fix=all --format $format
  >   report prove never-starts --verbose --config new --format $format
  >   report explain --config new --jobs job.sub --format $format
  >   report config --config new MAX_TOKENS --format $format
  > done

config prints a knob that the user names.

  $ condor-policy config --config old API_TOKEN | head -n 1
  API_TOKEN = plumpudding1
  $ condor-policy config --config old --format json SITE_DB_PASSWORD | jq -r .values.SITE_DB_PASSWORD.value
  plum-one

But it does not print the secrets of other lines.

  $ echo 'include command : curl -H "X-Api-Key: plum-header1" https://example.org' > include.conf
  $ for format in text json; do report config --config include.conf START --format $format; done

A patch has no line with a secret, and still applies. Edits of such a line are in no report.

  $ condor-policy lint --diff --fix=all old > fixes.patch; cat fixes.patch
  condor-policy: note: the patch leaves out 4 fixes of a line with a secret
  condor-policy: note: this would fix 1 finding in 1 file: 1 knob-typo
  --- old/worker.conf
  +++ old/worker.conf
  @@ -3,1 +3,1 @@
  -PREEEMPT = False
  +PREEMPT = False
  $ cp -R old before && patch -s -p0 --fuzz=0 < fixes.patch && diff before old | grep -c '^>'
  1
  $ condor-policy lint --select trailing-comment --format json old | jq -c '.findings[].fix.edits'
  []

A baseline's fingerprint is that of the line as it is written.

  $ condor-policy lint --select trailing-comment --write-baseline base.json old >/dev/null 2>&1
  $ grep -c "$(printf 'trailing-comment:SITE_PASWORD=plum-typo1#rotateyearly' | md5sum | cut -c1-32)" base.json
  1

A password that is also a common word does not garble names and paths.

  $ mkdir condor && printf 'use ROLE : Execute\nDB_PASSWORD = condor\nLOG = /var/log/condor # logs\n' > condor/a.conf
  $ condor-policy lint condor | sed '/^Read/,$d'
  condor/a.conf:3:23: warning: this is not a comment: it is part of the value of LOG [trailing-comment]
  LOG = /var/log/condor # logs
                        ^~~~~~
    fix (changes behaviour): move the comment to a line of its own
  
  condor/a.conf:2:1: note: DB_PASSWORD has no effect: HTCondor does not read it, and no other setting uses it [unused-setting]
  DB_PASSWORD = <secret>
  ^~~~~~~~~~~
    fix: delete it, or if it is meant as an attribute, list it in STARTD_ATTRS or the like
  
