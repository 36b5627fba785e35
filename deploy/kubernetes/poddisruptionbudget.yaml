# Made from the Helm chart by: go test -tags deploy ./test/deploy/chart -update
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "ackgate"
  labels:
    app.kubernetes.io/name: "ackgate"
    app.kubernetes.io/instance: "ackgate"
spec:
  maxUnavailable: 1
  # A pod that cannot reach Kafka serves nobody, and should not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "ackgate"
      app.kubernetes.io/instance: "ackgate"
