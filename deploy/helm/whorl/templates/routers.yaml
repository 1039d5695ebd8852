{{- $release := .Release.Name }}
{{- $name := print $release "-router" }}
{{- $labels := include "whorl.labels" (dict "release" $release "component" "router") | fromYaml | toJson }}
{{- $secrets := dict "database" .Values.secrets.database "key" .Values.secrets.key "mutual" (print $release "-router-tls") "tls" .Values.secrets.routerTls "access" .Values.secrets.access }}
{{- $shards := int .Values.router.shards }}
{{- if not (has (toString $shards) (toStrings .Values.nodes.layouts)) }}
{{- fail "router.shards must be one of nodes.layouts" }}
{{- end }}
{{- $routes := list }}
{{- range $shard := until $shards }}
{{- $service := include "whorl.shardName" (dict "release" $release "shard" $shard "shards" $shards) }}
{{- $routes = append $routes (printf "%s.%s.svc:50051" $service $.Release.Namespace) }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ $name }}, labels: {{ $labels }}}
spec:
  type: {{ .Values.router.serviceType }}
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
kind: Deployment
metadata: {name: {{ $name }}, labels: {{ $labels }}}
spec:
  replicas: {{ .Values.router.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata: {labels: {{ $labels }}}
    spec:
      {{- include "whorl.pod" . | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: {{ .Values.nodes.topologyKey | quote }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {{ $labels }}}
      containers:
        - {{ include "whorl.container" . | indent 10 | trim }}
          resources: {{ toJson .Values.router.resources }}
          # Until the Service has stopped sending it new connections.
          lifecycle: {preStop: {sleep: {seconds: 5}}}
          args:
            {{- include "whorl.flags" . | nindent 12 }}
            - --route-to={{ join " " $routes }}
            - --route-ca=/etc/whorl/mutual/ca.crt
            - --route-cert=/etc/whorl/mutual/tls.crt
            - --route-key=/etc/whorl/mutual/tls.key
            - --tls-cert=/etc/whorl/tls/tls.crt
            - --tls-key=/etc/whorl/tls/tls.key
            - --access-file=/etc/whorl/access/access
            # The server's own log is on standard error.
            - --audit-log=/dev/stdout
            {{- range .Values.router.flags }}
            - {{ quote . }}
            {{- end }}
          volumeMounts:
            {{- include "whorl.mounts" $secrets | trim | nindent 12 }}
      volumes:
        {{- include "whorl.volumes" $secrets | trim | nindent 8 }}
