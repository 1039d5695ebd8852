{{- define "whorl.shardName" -}}
{{ .release }}-shard-{{ .shard }}-of-{{ .shards }}
{{- end }}

{{- define "whorl.labels" -}}
app.kubernetes.io/name: whorl
app.kubernetes.io/instance: {{ .release | quote }}
app.kubernetes.io/component: {{ .component }}
{{- if hasKey . "shard" }}
whorl/shard: {{ .shard }}-of-{{ .shards }}
{{- end }}
{{- end }}

{{/* What the pods of routers and nodes share. */}}
{{- define "whorl.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
terminationGracePeriodSeconds: 60
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "whorl.container" -}}
name: whorld
image: {{ required "set image" .Values.image | quote }}
command: [whorld]
env:
  - name: WHORLD_DATABASE
    valueFrom:
      secretKeyRef: {name: {{ .Values.secrets.database | quote }}, key: conninfo}
ports:
  - {name: grpc, containerPort: 50051}
  - {name: health, containerPort: 50052}
  - {name: metrics, containerPort: 9464}
# Loading may take hours, so only readiness waits for it.
livenessProbe:
  grpc: {port: 50052, service: live}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  grpc: {port: 50052}
  periodSeconds: 2
  timeoutSeconds: 5
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "whorl.flags" -}}
- --listen=[::]:50051
- --health-listen=[::]:50052
- --metrics-listen=0.0.0.0:9464
- --log-format=json
- --key-file=/etc/whorl/key/key
{{- end }}

{{/* These two take a dict from a folder of /etc/whorl to the name of its Secret. */}}
{{- define "whorl.mounts" -}}
{{- range $folder, $secret := . }}
- {name: {{ $folder }}, mountPath: /etc/whorl/{{ $folder }}, readOnly: true}
{{- end }}
{{- end }}

{{- define "whorl.volumes" -}}
{{- range $folder, $secret := . }}
- name: {{ $folder }}
  secret: {secretName: {{ required "set every name under secrets" $secret | quote }}, defaultMode: 0440}
{{- end }}
{{- end }}
