apiVersion: v2
name: topictree
description: Sorts a live stream of documents into a topic tree that it learns as they arrive
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.27.0-0"
