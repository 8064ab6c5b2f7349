# SPDX-License-Identifier: MIT OR Apache-2.0
# For `promtool test rules`. In each test, instance a has the fault and the others nearly do.
rule_files: [lnet.rules.yml]
evaluation_interval: 1m
tests:
  - name: down is not unreadable, and a restart is neither
    input_series:
      - {series: 'lnet_up{instance="a"}', values: 0x10}
      - {series: 'lnet_exporter_read_success{instance="a"}', values: 1x10}
      - {series: 'lnet_up{instance="b"}', values: 1x8 0 0}
      - {series: 'lnet_exporter_read_success{instance="b"}', values: 1x9 0}
      - {series: 'lnet_up{instance="c"}', values: 0x10}
      - {series: 'lnet_exporter_read_success{instance="c"}', values: 0x10}
    alert_rule_test:
      - alertname: LNetDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "LNet is not configured on a"}
      - alertname: LNetUnreadable
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: c}
            exp_annotations: {summary: "The exporter on c cannot read LNet; its log says why"}

  - name: a mutex that stays held, and one that a slow net add had
    input_series:
      - {series: 'lnet_api_mutex_held{instance="a"}', values: 0x6 1x3}
      - {series: 'lnet_api_mutex_held{instance="b"}', values: 0x9 1}
    alert_rule_test:
      - alertname: LNetHung
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "LNet on a does not answer: something holds its ln_api_mutex"}

  - name: a failed NI
    input_series:
      - {series: 'lnet_ni_up{instance="a", nid="10.0.0.1@o2ib"}', values: 1x7 0x2}
      - {series: 'lnet_ni_up{instance="b", nid="10.0.0.2@o2ib"}', values: 1x9 0}
    alert_rule_test:
      - alertname: LNetNIFailed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, nid: 10.0.0.1@o2ib}
            exp_annotations: {summary: "NI 10.0.0.1@o2ib has failed"}

  - name: health that stays low, loopback aside
    input_series:
      - {series: 'lnet_ni_health{instance="a", nid="10.0.0.1@o2ib"}', values: 900x10}
      - {series: 'lnet_ni_health{instance="b", nid="10.0.0.2@o2ib"}', values: 900x6 1000 900x2}
      - {series: 'lnet_ni_health{instance="b", nid="0@lo"}', values: 0x10}
      - {series: 'lnet_worst_peer_health{instance="a", peer_nid="10.0.1.1@o2ib"}', values: 0x10}
      - {series: 'lnet_worst_peer_health{instance="b", peer_nid="10.0.1.1@o2ib"}', values: _x7 900x3}
    alert_rule_test:
      - alertname: LNetNIUnhealthy
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, nid: 10.0.0.1@o2ib}
            exp_annotations: {summary: "NI 10.0.0.1@o2ib has health 900 of 1000"}
      - alertname: LNetPeerUnhealthy
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, peer_nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "Peer 10.0.1.1@o2ib has health 0 of 1000 on a"}

  - name: negative credits, not an old low-water mark
    input_series:
      - {series: 'lnet_ni_available_tx_credits{instance="a", nid="10.0.0.1@o2ib", cpt="1"}', values: -28x10}
      - {series: 'lnet_ni_available_tx_credits{instance="b", nid="10.0.0.2@o2ib", cpt="1"}', values: 0x10}
      - {series: 'lnet_ni_min_tx_credits{instance="b", nid="10.0.0.2@o2ib", cpt="1"}', values: -28x10}
      - {series: 'lnet_router_available_buffers{instance="a", pool="large"}', values: -9x10}
      - {series: 'lnet_router_available_buffers{instance="b", pool="large"}', values: 0x9 -9}
      - {series: 'lnet_router_min_buffers{instance="b", pool="large"}', values: -9x10}
    alert_rule_test:
      - alertname: LNetNIStarved
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, nid: 10.0.0.1@o2ib, cpt: "1"}
            exp_annotations: {summary: "28 messages wait for the credits of NI 10.0.0.1@o2ib on CPT 1"}
      - alertname: LNetRouterBuffersExhausted
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, pool: large}
            exp_annotations: {summary: "9 messages wait for large router buffers on a"}

  - name: a long queue, whichever peer has it
    input_series:
      - {series: 'lnet_worst_peer_queued_messages{instance="a", peer_nid="10.0.1.1@o2ib"}', values: 56x7 stale}
      - {series: 'lnet_worst_peer_queued_messages{instance="a", peer_nid="10.0.1.2@o2ib"}', values: _x8 40x2}
      - {series: 'lnet_ni_peer_credits{instance="a", nid="10.0.0.1@o2ib"}', values: 8x10}
      - {series: 'lnet_worst_peer_queued_messages{instance="b", peer_nid="10.0.1.1@o2ib"}', values: 7x10}
      - {series: 'lnet_ni_peer_credits{instance="b", nid="10.0.0.2@o2ib"}', values: 8x10}
    alert_rule_test:
      - alertname: LNetPeersStarved
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "40 messages on a wait for one peer's credits; lnetstat doctor names it"}

  - name: errors that go on, not one burst
    input_series:
      - {series: 'lnet_lnd_errors_total{instance="a", lnd="ko2iblnd"}', values: 0+1x20}
      - {series: 'lnet_lnd_errors_total{instance="b", lnd="ko2iblnd"}', values: 0x15 500x4}
    alert_rule_test:
      - alertname: LNetConnectionErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, lnd: ko2iblnd}
            exp_annotations: {summary: "Connections of ko2iblnd on a keep failing; see lnetstat events"}

  - name: a rail under half its share, not over it (b), on a quiet net (c) or failed (d)
    input_series:
      - {series: 'lnet_ni_sent_messages_total{instance="a", nid="1@gni"}', values: 0+96000x15}
      - {series: 'lnet_ni_up{instance="a", nid="1@gni"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="a", nid="1@gni", net="gni", interface="gn1"}', values: 1x15}
      - {series: 'lnet_ni_sent_messages_total{instance="a", nid="2@gni"}', values: 0+24000x15}
      - {series: 'lnet_ni_up{instance="a", nid="2@gni"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="a", nid="2@gni", net="gni", interface="gn2"}', values: 1x15}
      - {series: 'lnet_ni_sent_messages_total{instance="b", nid="1@gni"}', values: 0+84000x15}
      - {series: 'lnet_ni_up{instance="b", nid="1@gni"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="b", nid="1@gni", net="gni", interface="gn1"}', values: 1x15}
      - {series: 'lnet_ni_sent_messages_total{instance="b", nid="2@gni"}', values: 0+36000x15}
      - {series: 'lnet_ni_up{instance="b", nid="2@gni"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="b", nid="2@gni", net="gni", interface="gn2"}', values: 1x15}
      - {series: 'lnet_ni_sent_messages_total{instance="c", nid="1@gni"}', values: 0+54000x15}
      - {series: 'lnet_ni_up{instance="c", nid="1@gni"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="c", nid="1@gni", net="gni", interface="gn1"}', values: 1x15}
      - {series: 'lnet_ni_sent_messages_total{instance="c", nid="2@gni"}', values: 0+0x15}
      - {series: 'lnet_ni_up{instance="c", nid="2@gni"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="c", nid="2@gni", net="gni", interface="gn2"}', values: 1x15}
      - {series: 'lnet_ni_sent_messages_total{instance="d", nid="1@gni"}', values: 0+120000x15}
      - {series: 'lnet_ni_up{instance="d", nid="1@gni"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="d", nid="1@gni", net="gni", interface="gn1"}', values: 1x15}
      - {series: 'lnet_ni_sent_messages_total{instance="d", nid="2@gni"}', values: 0+0x15}
      - {series: 'lnet_ni_up{instance="d", nid="2@gni"}', values: 0x15}
      - {series: 'lnet_ni_info{instance="d", nid="2@gni", net="gni", interface="gn2"}', values: 1x15}
    alert_rule_test:
      - alertname: LNetRailImbalance
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, nid: 2@gni, net: gni}
            exp_annotations: {summary: "NI 2@gni sends under half its share of gni"}
