# What the Helm chart installs by default. Set the image here and the brokers in
# config.yaml, then: kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - service.yaml
  - service-admin.yaml
  - poddisruptionbudget.yaml

# No image is published: build the Dockerfile, push it, and name it here.
images:
  - name: ackgate
    newName: ackgate

# The ConfigMap's name gets a hash of the file, so a change replaces the pods.
configMapGenerator:
  - name: ackgate
    files: [config.yaml]
    options:
      labels:
        app.kubernetes.io/name: ackgate
        app.kubernetes.io/instance: ackgate
