apiVersion: apps/v1
kind: Deployment
metadata:
  name: nod
spec:
  # Slack's ten sockets are enough for five pods, counting those that a rollout
  # is starting or ending.
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  minReadySeconds: 10 # time to connect to the chats, which readiness does not wait for
  selector:
    matchLabels: {app.kubernetes.io/name: nod}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nod}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {app.kubernetes.io/name: nod}
      containers:
        - name: nod
          image: nod
          args: [serve, --listen, ":7420", --log-format, json]
          ports:
            - {name: http, containerPort: 7420}
          envFrom:
            - secretRef: {name: nod} # the chats' tokens
          env:
            - {name: NOD_CONFIG, value: /etc/nod/nod.yaml}
            # Required, or each replica would make up its own for the default agent.
            - name: NOD_TOKEN
              valueFrom:
                secretKeyRef: {name: nod, key: NOD_TOKEN}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: nod, key: REDIS_PASSWORD}
            - {name: NOD_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379"}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 30
          # Not /readyz: restarting nod does not bring Redis back.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            preStop:
              sleep: {seconds: 5} # until the Service has stopped sending calls here
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nod, readOnly: true}
            - {name: data, mountPath: /var/lib/nod}
      volumes:
        - name: config
          configMap: {name: nod}
        - name: data # scratch files only: the state is in Redis
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: nod
spec:
  selector: {app.kubernetes.io/name: nod}
  ports:
    - {name: http, port: 7420, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nod
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: nod}
