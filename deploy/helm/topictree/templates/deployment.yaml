apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "topictree.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "topictree.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "topictree.selector" . | nindent 8 }}
      annotations:
        # A server reads its secrets once, so new ones must replace the pods.
        checksum/secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120 # Time for the last snapshots.
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "topictree.selector" . | nindent 14 }}
      containers:
        - name: topictree
          image: "{{ required "set image.repository" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          args:
            - serve
            - --advertise=$(POD_IP):7411
            {{- range .Values.encoders | default (list "none") }}
            - {{ printf "--encoders=%s" . | quote }}
            {{- end }}
            {{- if .Values.tls.secret }}
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --tls-peer-ca=/tls/ca.crt
            - --tls-peer-name={{ .Values.tls.serverName | default (include "topictree.name" .) }}
            {{- if .Values.tls.mutual }}
            - --tls-client-ca=/tls/ca.crt
            {{- end }}
            {{- else if .Values.tls.mutual }}
            {{- fail "tls.mutual needs tls.secret" }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: TOPICTREE_STORE
              valueFrom:
                secretKeyRef:
                  name: {{ include "topictree.secret" . }}
                  key: store
            - name: TOPICTREE_TOKENS
              valueFrom:
                secretKeyRef:
                  name: {{ include "topictree.secret" . }}
                  key: tokens
          ports:
            - name: grpc
              containerPort: 7411
            - name: http
              containerPort: 8411
          startupProbe:
            {{- include "topictree.probe" . | nindent 12 }}
            periodSeconds: 5
            failureThreshold: 120 # Ten minutes to load the collections.
          readinessProbe:
            {{- include "topictree.probe" . | nindent 12 }}
            periodSeconds: 5
          livenessProbe:
            {{- include "topictree.probe" . | nindent 12 }}
            failureThreshold: 6
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"] # Until the Service has stopped sending calls here.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - name: spool # A large snapshot passes through here on its way to the store.
              mountPath: /tmp
            - name: models
              mountPath: /data
            {{- if .Values.tls.secret }}
            - name: tls
              mountPath: /tls
              readOnly: true
            {{- end }}
            {{- if or .Values.storeTls.secret .Values.storeTls.configMap }}
            - name: store-tls
              mountPath: /store-tls
              readOnly: true
            {{- end }}
      volumes:
        {{- with .Values.storeTls }}
        {{- if or .secret .configMap }}
        - name: store-tls
          projected:
            defaultMode: 0440
            sources:
              {{- with .secret }}
              - secret:
                  name: {{ quote . }}
              {{- end }}
              {{- with .configMap }}
              - configMap:
                  name: {{ quote . }}
              {{- end }}
        {{- end }}
        {{- end }}
        - name: spool
          emptyDir: {}
        - name: models
          {{- if .Values.modelsClaim }}
          persistentVolumeClaim:
            claimName: {{ .Values.modelsClaim }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- if .Values.tls.secret }}
        - name: tls
          secret:
            secretName: {{ .Values.tls.secret }}
            defaultMode: 0440
        {{- end }}
