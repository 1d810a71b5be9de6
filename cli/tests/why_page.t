The pages, as a real browser builds them from a log whose texts try to be markup.

  $ . "$TESTDIR"/events.sh
  $ evil='<img src=http://192.0.2.1/x><script>document.title="run"</script></pre></title>'
  $ { submit 1.0 08:00:00; start 1.0 08:10:00 'slot1@<i>n1</i>'; evict 1.0 09:00:00 1014 draining
  >   start 1.0 '03 08:00:00' slot1@n2; hold 1.0 '03 10:00:00' 21 0 "$evil"; release 1.0 '03 11:00:00' ok; } > job.log
  $ condor-policy why --all job.log --format html > all.html; condor-policy why 1.0 job.log --format html > job.html
  $ grep -cE '<(script|img|link|iframe)|url\(' all.html job.html
  all.html:0
  job.html:0
  [1]
  $ browse() {
  >   HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
  >     --disable-component-update --disable-sync --user-data-dir="$PWD/profile" $([ "$(id -u)" = 0 ] && echo --no-sandbox) \
  >     --dump-dom "file://$PWD/$1" 2> /dev/null
  > }
  $ tags() { grep -oE '<[a-z][a-z0-9]*' | sort -u | tr -d '<' | xargs; }

  $ browse all.html > dom; tags < dom; grep -oE '<title>[^<]*|<td>&lt;[^<]*' dom
  b body div h1 h2 head html i li line meta p rect style svg table tbody td text th title tr ul
  <title>Work lost to evictions and holds
  <title>2026-03-02 09:00, drain: 0.833 core-hours
  <title>2026-03-03 10:00, startd-hold: 2 core-hours
  <td>&lt;i&gt;n1&lt;/i&gt;
  $ browse job.html > dom; tags < dom; grep -oE '<title>[^<]*' dom | cut -c8-90
  b body div h1 h2 head html li line meta p pre rect style svg table tbody td text th title tr ul
  Job 1.0
  waiting for 10 min
  waiting for 23 h
  run 1 on &lt;i&gt;n1&lt;/i&gt;: evicted (drain)
  run 2 on n2: evicted and held (startd-hold)
  it was evicted from n2 because that machine stopped it and put it on hold (WANT_HOL
