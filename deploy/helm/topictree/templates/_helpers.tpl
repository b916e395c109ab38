{{- define "topictree.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "topictree.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "topictree.metadata" -}}
name: {{ include "topictree.name" . }}
labels:
  {{- include "topictree.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "topictree.secret" -}}
{{- .Values.existingSecret | default (include "topictree.name" .) -}}
{{- end -}}

{{/*
Probes ask whether reads work. If they asked about writes, a Redis outage would stop reads too.
The kubelet has no client certificate, so under mutual TLS it can only see that the port is open.
*/}}
{{- define "topictree.probe" -}}
{{- if and .Values.tls.secret .Values.tls.mutual -}}
tcpSocket:
  port: http
{{- else -}}
httpGet:
  path: /readyz
  port: http
  scheme: {{ empty .Values.tls.secret | ternary "HTTP" "HTTPS" }}
{{- end }}
timeoutSeconds: 5
{{- end -}}
