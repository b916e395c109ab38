apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "topictree.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "topictree.selector" . | nindent 6 }}
