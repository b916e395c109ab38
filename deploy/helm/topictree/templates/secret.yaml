{{- if not .Values.existingSecret }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "topictree.metadata" . | nindent 2 }}
stringData:
  store: {{ required "set store to the URL of a Redis, or name an existingSecret" .Values.store | quote }}
  tokens: {{ required "set tokens, such as admin:SECRET, or name an existingSecret" .Values.tokens | quote }}
{{- end }}
