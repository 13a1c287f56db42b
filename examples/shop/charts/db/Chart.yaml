apiVersion: v2
name: db
description: The shop's database
version: 0.9.0
appVersion: "17.4"
