# Three nodes. Push the image to your registry and name it below. Then:
#
#   openssl rand -hex 32 | kubectl create secret generic numero --from-file=secret=/dev/stdin
#   kubectl apply -f numero.yaml
#   kubectl exec numero-0 -- numero cluster init     (once all three pods run)
#
# Init is left to a person on purpose. Run by a Job, it would turn lost volumes
# into a new cluster that counts from 1.
apiVersion: v1
kind: Service
metadata:
  name: numero
spec:
  selector: {app.kubernetes.io/name: numero}
  ports:
    - {name: http, port: 7400}
---
apiVersion: v1
kind: Service
metadata:
  name: numero-peers
spec:
  clusterIP: None
  # A pod is ready only once it has found its peers, so they must resolve before.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: numero}
  ports:
    - {name: raft, port: 7401}
    - {name: gossip, port: 7402}
    - {name: gossip-udp, port: 7402, protocol: UDP}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: numero
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: numero}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: numero
spec:
  serviceName: numero-peers
  replicas: 3
  # One pod alone has no majority, so it would never become ready for the next to start.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: numero}
  template:
    metadata:
      labels: {app.kubernetes.io/name: numero}
    spec:
      automountServiceAccountToken: false
      # The Service would otherwise add NUMERO_* variables of its own.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: numero}
      containers:
        - name: numero
          image: example.com/numero:latest
          env:
            - name: NUMERO_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: NUMERO_ADVERTISE
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - {name: NUMERO_DATA_DIR, value: /data/node}
            - {name: NUMERO_SECRET_FILE, value: /etc/numero/secret}
            - {name: NUMERO_RAFT, value: "0.0.0.0:7401"}
            - {name: NUMERO_GOSSIP, value: "0.0.0.0:7402"}
            - {name: NUMERO_JOIN, value: "numero-0.numero-peers:7402,numero-1.numero-peers:7402,numero-2.numero-peers:7402"}
            # s3://BUCKET/PREFIX also survives the loss of the namespace; see docs/backup.md.
            - {name: NUMERO_BACKUP_DIR, value: /backups}
            - {name: NUMERO_DRAIN_DELAY, value: 5s}
            - {name: NUMERO_LOG_FORMAT, value: json}
            - {name: GOMEMLIMIT, value: 350MiB}
          ports:
            - {name: http, containerPort: 7400}
            - {name: raft, containerPort: 7401}
            - {name: gossip, containerPort: 7402}
            - {name: gossip-udp, containerPort: 7402, protocol: UDP}
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: backups, mountPath: /backups}
            - {name: secret, mountPath: /etc/numero, readOnly: true}
      volumes:
        - name: secret
          secret: {secretName: numero, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
    - metadata:
        name: backups
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
