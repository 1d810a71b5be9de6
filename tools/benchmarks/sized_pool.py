"""A synthetic pool whose size can be set in each dimension alone: its configuration, ads and history."""
import random
from dataclasses import dataclass
from pathlib import Path

from .bench import STORY

NOW = 1_798_218_804
CORES = 9
COMMON = "CONDOR_HOST = cm.example.org\nUID_DOMAIN = example.org\n"

Ad = dict[str, str]


@dataclass(frozen=True)
class Size:
    """The defaults are the usual size."""
    slots: int = 2_000
    jobs: int = 1_000
    users: int = 100
    quota_groups: int = 50
    policy_groups: int = 10
    unlike_hosts: int = 5
    hosts: int = 20
    files: int = 20
    knobs: int = 200
    slips: int = 5
    transforms: int = 10


def ad_text(ad: Ad) -> str:
    return "".join(f"{name} = {value}\n" for name, value in ad.items()) + "\n"


def recorded(file: str) -> list[Ad]:
    blocks = (STORY / file).read_text().strip().split("\n\n")
    return [{name: value for name, _, value in (line.partition(" = ") for line in block.splitlines())}
            for block in blocks]


def group_of(size: Size, user: int) -> str:
    return f"group_d{user % size.quota_groups // 5}.t{user % size.quota_groups % 5}"


def project_rank(size: Size) -> str:
    return " + ".join(f'(TARGET.Project =?= "project{group}") * {group + 1}' for group in range(size.policy_groups))


def start_of(size: Size, host: int) -> str:
    projects = " || ".join(f'TARGET.Project =?= "project{group}"' for group in range(size.policy_groups))
    return f"({projects}) && TARGET.RequestMemory <= {8192 + host % size.unlike_hosts} * TARGET.RequestCpus"


def site_attributes(size: Size) -> dict[str, range]:
    """Of the site's own knobs, one in ten is published, and is the sum of the nine others."""
    return {f"Site{first}": range(first + 1, first + 10) for first in range(0, size.knobs, 10)}


def published(size: Size) -> Ad:
    return {name: " + ".join(map(str, parts)) for name, parts in site_attributes(size).items()}


def central_manager(size: Size) -> str:
    departments = [f"group_d{number}" for number in range(size.quota_groups // 5)]
    teams = [group_of(size, number) for number in range(size.quota_groups)]
    return (f"DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR\nGROUP_NAMES = {', '.join(departments + teams)}\n"
            "GROUP_ACCEPT_SURPLUS = True\nNEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)\n"
            + "".join(f"GROUP_QUOTA_DYNAMIC_{name} = {1 / len(departments):.6f}\n" for name in departments)
            + "".join(f"GROUP_QUOTA_DYNAMIC_{name} = 0.2\n" for name in teams))


def submit_host(size: Size) -> str:
    return "DAEMON_LIST = MASTER, SCHEDD\n" + "".join(
        f"JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) T{number}\nJOB_TRANSFORM_T{number} @=end\n"
        f"  REQUIREMENTS RequestMemory > {number % 4 * 1024}\n  DEFAULT Label{number} \"set\"\n@end\n"
        for number in range(size.transforms))


def write_config(to: Path, size: Size, retirement: int) -> None:
    """Files that all hosts share, with the site's own knobs and some slips, and one file for each host."""
    (to / "common").mkdir(parents=True)
    (to / "hosts").mkdir()
    lines = []
    for name, parts in site_attributes(size).items():
        lines += [f"Part{part} = {part}\n" for part in parts]
        lines.append(f"{name} = {' + '.join(f'$(Part{part})' for part in parts)}\n"
                     f"STARTD_ATTRS = $(STARTD_ATTRS) {name}\n")
    lines += [f"Tag{number} = 1 # a comment in the wrong place\nSTARTD_ATTRS = $(STARTD_ATTRS) Tag{number}\n"
              for number in range(size.slips)]
    for file in range(size.files):
        share = lines[len(lines) * file // size.files:len(lines) * (file + 1) // size.files]
        (to / f"common/{file:05}.conf").write_text((COMMON if file == 0 else f"# part {file}\n") + "".join(share))
    (to / "hosts/cm.conf").write_text(central_manager(size))
    (to / "hosts/ap.conf").write_text(submit_host(size))
    workers = max(size.hosts, size.unlike_hosts)
    for host in range(workers):
        (to / f"hosts/rack{host}.conf").write_text(
            f"DAEMON_LIST = MASTER, STARTD\nuse FEATURE : PartitionableSlot\nNUM_CPUS = {CORES}\nMEMORY = 65536\n"
            f"START = {start_of(size, host)}\nRANK = {project_rank(size)}\nMAXJOBRETIREMENTTIME = {retirement}\n")
    (to / ".condor-policy.yaml").write_text("version: 1\nhosts:\n" + "".join(
        f"  {name}:\n    files: [common, hosts/{name}.conf]\n    machines: ['{name}-*']\n"
        for name in ("cm", "ap", *(f"rack{host}" for host in range(workers)))))


def write_slots(to: Path, size: Size, rng: random.Random) -> None:
    """Machines of ten slots. One in ten has a core free."""
    parent, child = (ad | published(size) for ad in recorded("slots.ads")[:2])
    with to.open("w") as out:
        for machine in range(size.slots // (CORES + 1)):
            host = machine % max(size.hosts, size.unlike_hosts)
            name, busy = f"rack{host}-{machine}.example.org", CORES - (machine % 10 == 0)
            own = {"Machine": f'"{name}"', "MyAddress": f'"<{name}>"', "StartdIpAddr": f'"<{name}>"',
                   "Start": start_of(size, host), "Rank": project_rank(size), "TotalCpus": str(CORES)}
            children = []
            for slot in range(1, busy + 1):
                user = rng.randrange(size.users)
                children.append(child | own | {
                    "Name": f'"slot1_{slot}@{name}"', "DSlotId": str(slot), "JobId": f'"{10**6 + machine}.{slot}"',
                    "RemoteUser": f'"user{user}@example.org"', "RemoteOwner": f'"user{user}@example.org"',
                    "AccountingGroup": f'"{group_of(size, user)}.user{user}@example.org"',
                    "CurrentRank": f"{rng.randrange(size.policy_groups) + 1}.0"})
            lists = {key: f"{{ {', '.join(ad[key.removeprefix('Child')] for ad in children)} }}"
                     for key in parent if key.startswith("Child")}
            out.write(ad_text(parent | own | lists | {"Name": f'"slot1@{name}"', "Cpus": str(CORES - busy),
                                                      "NumDynamicSlots": str(busy)}))
            out.writelines(map(ad_text, children))


def queued_jobs(size: Size, rng: random.Random) -> list[Ad]:
    """In clusters of five."""
    model, jobs = recorded("jobs.ads")[-1], []
    for cluster in range(1, size.jobs // 5 + 1):
        user = rng.randrange(size.users)
        shared = model | {"ClusterId": str(cluster), "Owner": f'"user{user}"', "User": f'"user{user}@example.org"',
                          "AcctGroupUser": f'"user{user}"', "AcctGroup": f'"{group_of(size, user)}"',
                          "AccountingGroup": f'"{group_of(size, user)}.user{user}"', "RequestCpus": "1",
                          "RequestMemory": str(512 * rng.randint(1, 4)),
                          "Project": f'"project{rng.randrange(size.policy_groups)}"'}
        jobs += [shared | {"ProcId": str(proc), "GlobalJobId": f'"ap.example.org#{cluster}.{proc}#{NOW}"'}
                 for proc in range(5)]
    return jobs


def finished(job: Ad, rng: random.Random) -> Ad:
    """A cluster comes each minute, and its jobs run for up to ten."""
    start, length = NOW + 60 * int(job["ClusterId"]), rng.randint(60, 600)
    return job | {"JobStatus": "4", "QDate": str(start), "JobStartDate": str(start), "NumJobStarts": "1",
                  "JobCurrentStartDate": str(start), "CompletionDate": str(start + length), "ExitCode": "0",
                  "EnteredCurrentStatus": str(start + length), "RemoteWallClockTime": f"{length}.0",
                  "CommittedTime": str(length)}


def write_sized_pool(to: Path, size: Size) -> None:
    rng = random.Random(1)
    write_config(to / "old", size, retirement=0)
    write_config(to / "new", size, retirement=600)
    write_slots(to / "slots.ads", size, rng)
    jobs = queued_jobs(size, rng)
    (to / "jobs.ads").write_text("".join(map(ad_text, jobs)))
    (to / "history.ads").write_text("".join(ad_text(finished(job, rng)) for job in jobs))
    (to / "userprio.ads").write_text("".join(
        ad_text({"Name": f'"{group_of(size, user)}.user{user}@example.org"', "Priority": str(500 + 10 * user),
                 "PriorityFactor": "1000.0", "IsAccountingGroup": "false"}) for user in range(size.users)))
    (to / "jobs.sub").write_text('executable = /bin/true\n+Project = "project0"\nrequest_memory = 1G\n'
                                 f"arguments = $(Process)\nqueue {size.jobs}\n")
    (to / "slot.ad").write_text(ad_text(recorded("slots.ads")[0] | published(size) | {"Rank": project_rank(size)}))
