#!/bin/bash
# A one-node Slurm cluster on loopback, for the tests; it needs root. All of its files stay in FOLDER.
#   slurm.sh start FOLDER    then: export SLURM_CONF=FOLDER/slurm.conf
#   slurm.sh stop FOLDER
set -euo pipefail
folder=$(realpath "$2")
export SLURM_CONF=$folder/slurm.conf PATH=$PATH:/usr/sbin

free_port() {
    local port
    while port=$((20000 + RANDOM % 10000)) && grep -q "$(printf ':%04X ' "$port")" /proc/net/tcp; do :; done
    echo "$port"
}

write_configuration() {
    echo 'CgroupPlugin=cgroup/v1' >"$folder/cgroup.conf"
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=root
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=16 RealMemory=16000
PartitionName=main Nodes=node Default=YES State=UP
END
}

start() {
    mkdir -p "$folder/state" "$folder/spool"
    write_configuration
    mungekey --create --force --keyfile "$folder/munge.key"
    munged --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
        --pid-file "$folder/munged.pid" --log-file "$folder/munged.log" --seed-file "$folder/munged.seed"
    slurmctld
    slurmd -N node
    for _ in {1..300}; do
        [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]] && return
        sleep 0.2
    done
    tail "$folder"/*.log >&2
    stop
    return 1
}

stop() {
    timeout 10 scancel --partition main || true
    for daemon in slurmd slurmctld munged; do
        [[ -s $folder/$daemon.pid ]] && kill "$(<"$folder/$daemon.pid")"
    done
    return 0
}

case $1 in
start | stop) "$1" ;;
*) echo 'usage: slurm.sh start|stop FOLDER' >&2 && exit 2 ;;
esac
