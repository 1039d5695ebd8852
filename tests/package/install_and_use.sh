#!/usr/bin/env bash
# Installs the Debian packages in DIR over a throw-away layer of the system, runs the service's own
# command as its own user, enrols and identifies, and removes the packages again.
# Usage: unshare --mount --net --pid --fork --mount-proc install_and_use.sh DIR
set -euo pipefail
((BASHPID == 1)) || { echo "This must run in namespaces of its own." >&2 && exit 2; }
trap 'echo "Line $LINENO failed: $BASH_COMMAND"' ERR
cd "$1"

mkdir layers
mount -t tmpfs layers layers
for folder in etc usr var; do
  mkdir "layers/$folder" "layers/$folder.work"
  layers=lowerdir=/$folder,upperdir=$PWD/layers/$folder,workdir=$PWD/layers/$folder.work
  mount -t overlay overlay -o "$layers" "/$folder"
done
# Hides the machine's systemd, and any Whorl that it has.
mount -t tmpfs run /run
mkdir -p /etc/whorl /var/lib/whorl /var/log/whorl
for folder in /etc/whorl /var/lib/whorl /var/log/whorl; do mount -t tmpfs -o mode=755 empty $folder; done
ip link set lo up
PATH=/usr/sbin:/usr/bin

dpkg --no-triggers --force-confmiss --install whorl_*.deb whorl-server_*.deb libwhorl-dev_*.deb
units=/lib/systemd/system
systemd-analyze verify --man=no $units/whorld.service $units/whorl-backup.{service,timer}
systemd-analyze security --offline=true --threshold=15 $units/whorld.service | tail -n 1

# What StateDirectory, LogsDirectory, User and ExecStart would have systemd do.
install -d -o whorl -g whorl -m 700 /var/lib/whorl /var/log/whorl
read -ra command < <(sed -n 's/^ExecStart=//p' $units/whorld.service)
setpriv --reuid=whorl --regid=whorl --init-groups --no-new-privs "${command[@]}" &
server=$!

whorl synth prints prints --fingers 1 --impressions 2
whorl enroll --wait --id a-secret-name prints/1_1.ist
whorl identify prints/1_2.ist | grep 'a-secret-name .* yes'
whorl backup
kill $server
wait $server
grep -q a-secret-name /var/log/whorl/audit.jsonl
if grep -r a-secret-name /var/lib/whorl; then exit 1; fi

key=$(cat /etc/whorl/key)
dpkg --no-triggers --install whorl-server_*.deb
dpkg --no-triggers --purge whorl-server whorl libwhorl-dev
[[ $(cat /etc/whorl/key) == "$key" && -d /var/lib/whorl/gallery && ! -e /usr/bin/whorld ]]
echo "All is well."
