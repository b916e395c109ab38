apiVersion: v1
kind: Service
metadata:
  {{- include "topictree.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "topictree.selector" . | nindent 4 }}
  ports:
    - name: grpc
      port: 7411
      targetPort: grpc
    - name: http
      port: 8411
      targetPort: http
