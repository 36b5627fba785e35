apiVersion: 1
providers:
  - name: ackgate
    type: file
    options:
      path: /etc/grafana/dashboards
