#!/usr/bin/env bash
# The first process of the trial's one Kubernetes node. cluster.ts starts it in namespaces of its own, in the cluster's
# folder, with the programs on the PATH and the configuration written.
set -euo pipefail
folder=$PWD
hostname node

# The kubelet sees only the cgroups below ours.
mount -t sysfs -o ro sysfs /sys
if [ "$(wc -l </proc/self/cgroup)" = 1 ]; then
  mount -t cgroup2 none /sys/fs/cgroup
  # Under version 2, a cgroup that has children can hold no process.
  mkdir /sys/fs/cgroup/node && echo $$ >/sys/fs/cgroup/node/cgroup.procs
else
  mount -t tmpfs none /sys/fs/cgroup
  for controllers in $(cut -d: -f2 /proc/self/cgroup); do
    place=/sys/fs/cgroup/${controllers#name=}
    mkdir "$place"
    mount -t cgroup -o "${controllers/#name=/none,name=}" none "$place"
  done
fi

# The kubelet wants these machine-wide values, and would set them. It is shown files of its own, and can write no others.
mount -t tmpfs none /run
for group in vm kernel; do mount --bind -o ro "/proc/sys/$group" "/proc/sys/$group"; done
show() { echo "$2" >"/run/${1#*/}" && mount --bind "/run/${1#*/}" "/proc/sys/$1"; }
show vm/overcommit_memory 1
show kernel/panic 10
show kernel/panic_on_oops 1
mount --bind lib /var/lib
mount --bind logs /var/log
mount --make-rshared /

start() { "$@" >"logs/$1.log" 2>&1 & }
start containerd --config containerd.toml --root "$folder/../images"
start etcd --data-dir /run/etcd
# It answers on the address of the `kubernetes` service too, so pods reach it with no kube-proxy.
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --watch-cache=false --secure-port 443 \
  --advertise-address 10.200.0.1 --service-cluster-ip-range 10.96.0.0/24 --authorization-mode RBAC \
  --client-ca-file ca.crt --tls-cert-file node.crt --tls-private-key-file node.key \
  --service-account-issuer https://kubernetes.default.svc --service-account-key-file ca.key \
  --service-account-signing-key-file ca.key --kubelet-preferred-address-types InternalIP \
  --kubelet-client-certificate admin.crt --kubelet-client-key admin.key
until kubectl get --raw /readyz >/dev/null 2>&1; do sleep 1; done
for part in kube-scheduler "kube-controller-manager --root-ca-file ca.crt --flex-volume-plugin-dir /var/lib/plugins"; do
  start $part --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
done
start kubelet --kubeconfig "$KUBECONFIG" --config kubelet.json --node-ip 10.200.0.1
while :; do sleep infinity & wait $!; done
