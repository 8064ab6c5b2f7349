# SPDX-License-Identifier: MIT OR Apache-2.0
# Alerts on the default metrics of `lnetstat export`. Low-water marks are history, and page nobody.
groups:
  - name: lnet
    rules:
      - alert: LNetDown
        expr: lnet_up == 0 and lnet_exporter_read_success == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "LNet is not configured on {{ $labels.instance }}"

      - alert: LNetUnreadable
        expr: lnet_exporter_read_success == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The exporter on {{ $labels.instance }} cannot read LNet; its log says why"

      - alert: LNetHung
        expr: lnet_api_mutex_held == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "LNet on {{ $labels.instance }} does not answer: something holds its ln_api_mutex"

      - alert: LNetNIFailed
        expr: lnet_ni_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "NI {{ $labels.nid }} has failed"

      - alert: LNetNIUnhealthy
        expr: lnet_ni_health{nid!="0@lo"} < 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "NI {{ $labels.nid }} has health {{ $value }} of 1000"

      - alert: LNetNIStarved
        expr: -lnet_ni_available_tx_credits > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait for the credits of NI {{ $labels.nid }} on CPT {{ $labels.cpt }}"

      # A queue shorter than the credits is a link in full use. The peers that are named may
      # change from scrape to scrape, so the alert is on the node.
      - alert: LNetPeersStarved
        expr: >-
          max without (peer_nid) (lnet_worst_peer_queued_messages)
          >= max without (nid) (lnet_ni_peer_credits)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages on {{ $labels.instance }} wait for one peer's credits; lnetstat doctor names it"

      - alert: LNetPeerUnhealthy
        expr: lnet_worst_peer_health < 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Peer {{ $labels.peer_nid }} has health {{ $value }} of 1000 on {{ $labels.instance }}"

      - alert: LNetRouterBuffersExhausted
        expr: -lnet_router_available_buffers > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} messages wait for {{ $labels.pool }} router buffers on {{ $labels.instance }}"

      - alert: LNetConnectionErrors
        expr: increase(lnet_lnd_errors_total[5m]) >= 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Connections of {{ $labels.lnd }} on {{ $labels.instance }} keep failing; see lnetstat events"

      - alert: LNetRailImbalance
        expr: >-
          lnet:ni_sent_messages:rate5m
          < ignoring (nid) group_left () avg without (nid) (lnet:ni_sent_messages:rate5m) / 2
          and ignoring (nid) sum without (nid) (lnet:ni_sent_messages:rate5m) > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "NI {{ $labels.nid }} sends under half its share of {{ $labels.net }}"

      # Of the NIs that are up, with their net.
      - record: lnet:ni_sent_messages:rate5m
        expr: >-
          (rate(lnet_ni_sent_messages_total[5m]) and lnet_ni_up == 1)
          * ignoring (net, interface) group_left (net) lnet_ni_info
