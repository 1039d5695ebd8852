{{- if .Values.mutualTls.certManager }}
{{- $release := .Release.Name }}
# A node answers whoever this authority has signed, so it signs nobody else.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: {{ $release }}-self-signed}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ $release }}-ca}
spec:
  isCA: true
  commonName: whorl-ca
  duration: 87600h
  # What the old certificate has signed then holds under the new one.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  secretName: {{ $release }}-ca
  issuerRef: {name: {{ $release }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: {{ $release }}-ca}
spec: {ca: {secretName: {{ $release }}-ca}}
{{- range $part, $use := dict "node" "server auth" "router" "client auth" }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: {{ $release }}-{{ $part }}}
spec:
  commonName: whorl-{{ $part }}
  dnsNames: [whorl-{{ $part }}]
  usages: [digital signature, {{ $use }}]
  privateKey: {algorithm: ECDSA}
  secretName: {{ $release }}-{{ $part }}-tls
  issuerRef: {name: {{ $release }}-ca}
{{- end }}
{{- end }}
