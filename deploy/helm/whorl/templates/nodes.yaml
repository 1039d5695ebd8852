{{- $release := .Release.Name }}
{{- $secrets := dict "database" .Values.secrets.database "key" .Values.secrets.key "mutual" (print $release "-node-tls") }}
{{- range $shards := .Values.nodes.layouts }}
{{- range $shard := until (int $shards) }}
{{- $place := dict "release" $release "component" "node" "shard" $shard "shards" (int $shards) }}
{{- $name := include "whorl.shardName" $place }}
{{- $labels := include "whorl.labels" $place | fromYaml | toJson }}
---
# Headless, so that a router sees every replica, and follows their health itself.
apiVersion: v1
kind: Service
metadata: {name: {{ $name }}, labels: {{ $labels }}}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{ $labels }}
  ports:
    - {name: grpc, port: 50051}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: {{ $name }}, labels: {{ $labels }}}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {{ $labels }}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{ $name }}, labels: {{ $labels }}}
spec:
  serviceName: {{ $name }}
  replicas: {{ $.Values.nodes.replicas }}
  podManagementPolicy: Parallel
  # Routers look a shard up every 30 s, so they find one new replica before they lose the next.
  minReadySeconds: 75
  # A volume is a copy. One that was left behind would keep subjects that are deleted later.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete}
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata: {labels: {{ $labels }}}
    spec:
      {{- include "whorl.pod" $ | nindent 6 }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: {{ $.Values.nodes.topologyKey | quote }}
              labelSelector: {matchLabels: {{ $labels }}}
      containers:
        - {{ include "whorl.container" $ | indent 10 | trim }}
          resources: {{ toJson $.Values.nodes.resources }}
          args:
            {{- include "whorl.flags" $ | nindent 12 }}
            - --shard={{ $shard }}/{{ int $shards }}
            - --data-dir=/var/lib/whorl
            - --tls-cert=/etc/whorl/mutual/tls.crt
            - --tls-key=/etc/whorl/mutual/tls.key
            - --tls-client-ca=/etc/whorl/mutual/ca.crt
            {{- range $.Values.nodes.flags }}
            - {{ quote . }}
            {{- end }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/whorl}
            {{- include "whorl.mounts" $secrets | trim | nindent 12 }}
      volumes:
        {{- include "whorl.volumes" $secrets | trim | nindent 8 }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.nodes.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ quote $.Values.nodes.storage }}}}
{{- end }}
{{- end }}
---
# Only routers reach a node's searches. Probes and Prometheus have ports of their own.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: {{ $release }}-nodes}
spec:
  podSelector:
    matchLabels: {{ include "whorl.labels" (dict "release" $release "component" "node") | fromYaml | toJson }}
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels: {{ include "whorl.labels" (dict "release" $release "component" "router") | fromYaml | toJson }}
    - ports: [{port: 50052}, {port: 9464}]
