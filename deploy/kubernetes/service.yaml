# Made from the Helm chart by: go test -tags deploy ./test/deploy/chart -update
apiVersion: v1
kind: Service
metadata:
  name: "ackgate"
  labels:
    app.kubernetes.io/name: "ackgate"
    app.kubernetes.io/instance: "ackgate"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: "ackgate"
    app.kubernetes.io/instance: "ackgate"
  ports:
    - name: http
      port: 8080
      targetPort: http
      appProtocol: http
