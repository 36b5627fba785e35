# Made from the Helm chart by: go test -tags deploy ./test/deploy/chart -update
apiVersion: v1
kind: Service
metadata:
  name: "ackgate-admin"
  labels:
    app.kubernetes.io/name: "ackgate"
    app.kubernetes.io/instance: "ackgate"
    app.kubernetes.io/component: admin
    # Prometheus's job label. The alerts look for "ackgate" in it.
    job: "ackgate"
spec:
  clusterIP: None
  # A pod that has never reached Kafka is unready, and must still be scraped.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: "ackgate"
    app.kubernetes.io/instance: "ackgate"
  ports:
    - name: admin
      port: 8081
      targetPort: admin
