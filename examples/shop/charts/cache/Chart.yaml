apiVersion: v2
name: cache
description: The shop's cache
version: 0.3.0
appVersion: "8.0.2"
