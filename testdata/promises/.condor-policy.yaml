version: 1
hosts:
  cm: cm.conf
  worker: worker.conf
promises:
  a-day-for-everyone: {property: never-evicted, within: 1d}
  optics-is-never-preempted:
    property: never-evicted
    job: Lab =?= "optics"
  guests-stay-out:
    property: never-starts
    job: Owner == "guest"
