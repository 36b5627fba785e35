apiVersion: 1
datasources:
  - name: Prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    # The dashboard's datasource variable starts at the default.
    isDefault: true
    jsonData:
      # The scrape interval, from which Grafana chooses the windows of rates.
      timeInterval: 5s
