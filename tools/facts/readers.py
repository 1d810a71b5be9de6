"""Says which subsystems run the code in a source file."""

import re

ANY = "*"

# The first pattern that is found in the path decides. Code that matches none is shared by all.
READERS = [(re.compile(pattern), readers.split()) for pattern, readers in (
    (r"/job_router_info", "TOOL"),
    (r"/condor_negotiator", "NEGOTIATOR"),
    (r"/condor_collector\.V6/", "COLLECTOR"),
    (r"/condor_master", "MASTER"),
    (r"/condor_schedd", "SCHEDD"),
    (r"/condor_shadow", "SHADOW"),
    (r"/condor_startd", "STARTD"),
    (r"/condor_starter", "STARTER"),
    (r"/condor_gridmanager/", "GRIDMANAGER"),
    (r"/condor_job_router/", "JOB_ROUTER"),
    (r"/condor_dagman/", "DAGMAN"),
    (r"/condor_credd/", "CREDD"),
    (r"/condor_kbdd/", "KBDD"),
    (r"/condor_had/", "HAD REPLICATION"),
    (r"/condor_shared_port/", "SHARED_PORT"),
    (r"/condor_vm-gahp/", "VM_GAHP"),
    (r"/condor_c-gahp/", "C_GAHP"),
    (r"/defrag/", "DEFRAG"),
    (r"/gangliad/", "GANGLIAD"),
    (r"/placementd/", "PLACEMENTD"),
    (r"/rooster", "ROOSTER"),
    (r"/condor_submit", "SUBMIT"),
    (r"/submit_utils", "SCHEDD SUBMIT"),
    (r"/user_job_policy", "GRIDMANAGER JOB_ROUTER SCHEDD SHADOW"),
    (r"/condor_(tools|q|status|rm|who|prio|history)\b|/annex/|bindings/|/analysis", "TOOL"),
)]


def readers_of(path: str) -> list[str]:
    return next((readers for pattern, readers in READERS if pattern.search(path)), [ANY])
