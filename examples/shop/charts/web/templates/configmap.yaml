apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  shop.conf: |
    server {
      listen 80;
      server_name {{ .Values.host }};
      gzip {{ ternary "on" "off" .Values.compression }};
      location / {
        root /usr/share/nginx/html;
        expires {{ .Values.cacheFor }};
      }
      location /api/ {
        proxy_pass http://api:8080/;
      }
    }
