apiVersion: v2
name: api
description: The shop's API, with a migration hook
version: 2.1.0
appVersion: "2.1.0"
