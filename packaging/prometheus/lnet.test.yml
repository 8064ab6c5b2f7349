# SPDX-License-Identifier: MIT OR Apache-2.0
# For `promtool test rules`. Unless its name says otherwise, in a test instance a has the fault and the others nearly do.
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
      # A router whose net is quiet.
      - {series: 'lnet_ni_up{instance="c", nid="10.0.0.3@o2ib"}', values: 0x10}
      - {series: 'lnet_ni_fatal_error{instance="c", nid="10.0.0.3@o2ib"}', values: 0x10}
      - {series: 'lnet_node_info{instance="c", role="router"}', values: 1x10}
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
      - {series: 'lnet_ni_health{instance="c", nid="10.0.0.3@o2ib"}', values: 900x10}
      - {series: 'lnet_diagnosis_age_seconds{instance="c"}', values: 5x10}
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
          - exp_labels: {severity: warning, peer_nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "Peer 10.0.1.1@o2ib has lost health on 2 nodes"}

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

  - name: a queue that stands (a) or is long on a router without the module (b), and no client that streams (c, d)
    input_series:
      - {series: 'lnet_worst_peer_queue_wait_seconds{instance="a", peer_nid="10.0.1.1@o2ib"}', values: 9x15}
      - {series: 'lnet_worst_peer_queued_messages{instance="a", peer_nid="10.0.1.1@o2ib"}', values: 3x15}
      - {series: 'lnet_worst_peer_queued_messages{instance="b", peer_nid="10.0.1.1@o2ib"}', values: 120x15}
      - {series: 'lnet_ni_peer_credits{instance="b", nid="10.0.0.2@o2ib"}', values: 128x15}
      - {series: 'lnet_worst_peer_queued_messages{instance="c", peer_nid="10.0.1.1@o2ib"}', values: 24x15}
      - {series: 'lnet_worst_peer_queued_messages{instance="d", peer_nid="10.0.1.1@o2ib"}', values: 248x15}
      - {series: 'lnet_worst_peer_queue_wait_seconds{instance="d", peer_nid="10.0.1.1@o2ib"}', values: 0.2x15}
    alert_rule_test:
      - alertname: LNetPeersStarved
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, peer_nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "Messages on 2 nodes wait for the credits of 10.0.1.1@o2ib"}

  - name: a server's NID is one alert in each cluster; a client that is off and a node's own NID are none
    input_series:
      - {series: 'lnet_node_info{instance="s", role="server"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="s", nid="10.0.1.1@o2ib"}', values: 1x15}
      - {series: 'lnet_up{instance="s"}', values: 1x15}
      - {series: 'lnet_worst_peer_health{instance="s", peer_nid="10.0.5.5@o2ib"}', values: 0x15}
      - {series: 'lnet_worst_peer_health{instance="s", peer_nid="10.0.1.1@o2ib"}', values: 0x15}
      - {series: 'lnet_node_info{instance="r", role="router"}', values: 1x15}
      - {series: 'lnet_up{instance="r"}', values: 1x15}
      - {series: 'lnet_worst_peer_health{instance="r", peer_nid="10.0.1.1@o2ib"}', values: 900x15}
      - {series: 'lnet_worst_peer_health{instance="a", peer_nid="10.0.1.1@o2ib"}', values: 900x15}
      - {series: 'lnet_worst_peer_health{instance="b", peer_nid="10.0.1.1@o2ib"}', values: 900x15}
      - {series: 'lnet_worst_peer_health{instance="c", peer_nid="10.0.1.1@o2ib", cluster="south"}', values: 900x15}
    alert_rule_test:
      - alertname: LNetPeerUnhealthy
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, peer_nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "Peer 10.0.1.1@o2ib has lost health on 3 nodes"}
          - exp_labels: {severity: warning, cluster: south, peer_nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "Peer 10.0.1.1@o2ib has lost health on 1 nodes"}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 2}]

  - name: a server's port is one alert, however many complain of it
    input_series:
      - {series: 'lnet_ni_info{instance="s", nid="10.0.1.1@o2ib"}', values: 1x15}
      - {series: 'lnet_ni_up{instance="s", nid="10.0.1.1@o2ib"}', values: 0x15}
      - {series: 'lnet_up{instance="s"}', values: 1x15}
      - {series: 'lnet_diagnosis_age_seconds{instance="s"}', values: 5x15}
      - {series: 'lnet_cause{instance="s", cause="link-down", severity="critical", nid="10.0.1.1@o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="a", cause="peer-rail-down", severity="warning", peer_nid="10.0.1.1@o2ib"}', values: 1x15}
      - {series: 'lnet_worst_peer_health{instance="a", peer_nid="10.0.1.1@o2ib"}', values: 0x15}
      - {series: 'lnet_worst_peer_queue_wait_seconds{instance="b", peer_nid="10.0.1.1@o2ib"}', values: 30x15}
    alert_rule_test:
      - alertname: LNetNIFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, instance: s, nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "NI 10.0.1.1@o2ib has failed"}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a slow server is one alert, and so is another that knows its own cause
    input_series:
      - {series: 'lnet_cause{instance="a", cause="peer-slow", severity="warning", peer_nid="10.0.1.1@o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="b", cause="no-reply", severity="warning", peer_nid="10.0.1.1@o2ib"}', values: 1x15}
      - {series: 'lnet_worst_peer_health{instance="b", peer_nid="10.0.1.1@o2ib"}', values: 900x15}
      - {series: 'lnet_cause{instance="t", cause="slow-service", severity="warning"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="t", nid="10.0.1.9@o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="a", cause="peer-slow", severity="warning", peer_nid="10.0.1.9@o2ib"}', values: 1x15}
    alert_rule_test:
      - alertname: LNetPeerTrouble
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, peer_nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "2 nodes have trouble with 10.0.1.1@o2ib; lnetstat fleet doctor says more"}
      - alertname: LNetNodeTrouble
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: t, cause: slow-service}
            exp_annotations: {summary: "t reports slow-service; lnetstat doctor there says more"}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 2}]

  - name: a dead router is one alert, on both its nets
    input_series:
      - {series: 'up{instance="r"}', values: 1x2 0x12}
      - {series: 'lnet_up{instance="r"}', values: 1x2 stale}
      - {series: 'lnet_node_info{instance="r", role="router"}', values: 1x2 stale}
      - {series: 'lnet_ni_info{instance="r", nid="10.0.2.1@tcp"}', values: 1x2 stale}
      - {series: 'lnet_ni_info{instance="r", nid="10.0.1.9@o2ib"}', values: 1x2 stale}
      - {series: 'lnet_route_up{instance="a", net="o2ib", gateway="10.0.2.1@tcp"}', values: 1x3 0x11}
      - {series: 'lnet_route_up{instance="s", net="tcp", gateway="10.0.1.9@o2ib"}', values: 1x3 0x11}
      - {series: 'lnet_cause{instance="a", cause="gateway-down", severity="warning", peer_nid="10.0.2.1@tcp"}', values: _x4 1x11}
    alert_rule_test:
      - alertname: LNetNodeDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, instance: r, role: router}
            exp_annotations: {summary: "r gives no metrics, and other nodes do not reach it"}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 1}]

  - name: a dead exporter (a), not one that restarts (b), a target that was removed (c) or one that is not ours (d)
    input_series:
      - {series: 'up{instance="a"}', values: 1x2 0x12}
      - {series: 'lnet_up{instance="a"}', values: 1x2 stale}
      - {series: 'lnet_node_info{instance="a", role="server"}', values: 1x2 stale}
      - {series: 'up{instance="b"}', values: 1x12 0x2}
      - {series: 'lnet_up{instance="b"}', values: 1x12 stale}
      - {series: 'up{instance="c"}', values: 1x2 stale}
      - {series: 'lnet_up{instance="c"}', values: 1x2 stale}
      - {series: 'up{instance="d", job="web"}', values: 0x15}
      - {series: 'up{instance="e"}', values: 1x2 0x12}
      - {series: 'lnet_up{instance="e"}', values: 1x2 stale}
      - {series: 'lnet_node_info{instance="e", role="client"}', values: 1x2 stale}
      - {series: 'node_textfile_mtime_seconds{instance="f", file="/var/lib/lnetstat/lnet.prom"}', values: 0x15}
      - {series: 'node_textfile_mtime_seconds{instance="g", file="lnet.prom"}', values: 0+60x15}
      - {series: 'node_textfile_mtime_seconds{instance="g", file="other.prom"}', values: 0x15}
    alert_rule_test:
      - alertname: LNetExporterDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, role: server}
            exp_annotations: {summary: "a gives no LNet metrics: the node or its exporter is down"}
      - alertname: LNetClientsSilent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "1 clients, over 1% of all, give no LNet metrics"}
      - alertname: LNetTextfileStale
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: f, file: /var/lib/lnetstat/lnet.prom}
            exp_annotations: {summary: "The LNet metrics of f are over ten minutes old"}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 3}]

  - name: a lost route is one alert for its gateway, and the last one another for its net
    input_series:
      - {series: 'lnet_route_up{instance="a", net="o2ib", gateway="10.0.2.1@tcp"}', values: 0x15}
      - {series: 'lnet_route_up{instance="a", net="o2ib1", gateway="10.0.2.1@tcp"}', values: 0x15}
      - {series: 'lnet_route_up{instance="b", net="o2ib", gateway="10.0.2.1@tcp"}', values: 0x15}
      - {series: 'lnet_route_up{instance="b", net="o2ib", gateway="10.0.2.2@tcp"}', values: 1x14 0}
      - {series: 'lnet_remote_net_live_routes{instance="a", net="o2ib"}', values: 0x15}
      - {series: 'lnet_remote_net_live_routes{instance="b", net="o2ib"}', values: 1x15}
    alert_rule_test:
      - alertname: LNetRouteDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, gateway: 10.0.2.1@tcp}
            exp_annotations: {summary: "The route through 10.0.2.1@tcp is down on 2 nodes"}
      - alertname: LNetNoRoute
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, net: o2ib}
            exp_annotations: {summary: "1 nodes have no route to o2ib that is up"}

  - name: a site's own label role does not hide ours, and nodes that never answered are one alert
    input_series:
      - {series: 'up{instance="c1", role="compute"}', values: 1x2 0x12}
      - {series: 'lnet_up{instance="c1", role="compute"}', values: 1x2 stale}
      - {series: 'lnet_node_info{instance="c1", role="compute", exported_role="client"}', values: 1x2 stale}
      - {series: 'lnet_up{instance="r1", role="net"}', values: 1x15}
      - {series: 'lnet_node_info{instance="r1", role="net", exported_role="router"}', values: 1x15}
      - {series: 'lnet_ni_up{instance="r1", role="net", nid="10.0.0.1@tcp"}', values: 0x15}
      - {series: 'lnet_ni_fatal_error{instance="r1", role="net", nid="10.0.0.1@tcp"}', values: 0x15}
      - {series: 'up{instance="c2", job="lnet"}', values: 0x15}
      - {series: 'up{instance="c3", job="lnet"}', values: 0x15}
    alert_rule_test:
      - alertname: LNetExporterDown
        eval_time: 15m
      - alertname: LNetNIFailed
        eval_time: 15m
      - alertname: LNetUnknownNodesSilent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "2 nodes have given no LNet metrics, so their roles are not known; lnet:node:silent names them"}

  - name: two hosts with one instance, not one host with two jobs
    input_series:
      - {series: 'lnet_node_info{instance="127.0.0.1:9988", host="a", role="client"}', values: 1x15}
      - {series: 'lnet_node_info{instance="127.0.0.1:9988", host="b", role="client"}', values: 1x15}
      - {series: 'lnet_node_info{instance="c", host="c", role="client", job="one"}', values: 1x15}
      - {series: 'lnet_node_info{instance="c", host="c", role="client", job="two"}', values: 1x15}
    alert_rule_test:
      - alertname: LNetInstanceShared
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "127.0.0.1:9988"}
            exp_annotations: {summary: "2 hosts are the instance 127.0.0.1:9988, so these alerts take them for one"}

  - name: drops and timeouts that go on, not a few
    input_series:
      - {series: 'lnet_dropped_messages_total{instance="a"}', values: 0+10000x15}
      - {series: 'lnet_dropped_messages_total{instance="b"}', values: 0+50x15}
      - {series: 'lnet_dropped_messages_total{instance="mds"}', values: 0+10000x15}
      - {series: 'lnet_ni_dropped_acks_total{instance="mds", nid="10.0.0.1@tcp"}', values: 0+5000x15}
      - {series: 'lnet_ni_dropped_acks_total{instance="mds", nid="10.0.0.2@tcp"}', values: 0+5000x15}
      - {series: 'lnet_failures_total{instance="a", cause="response_timeout"}', values: 0+20x15}
      - {series: 'lnet_failures_total{instance="a", cause="network_timeout"}', values: 0+20x15}
      - {series: 'lnet_failures_total{instance="b", cause="network_timeout"}', values: 0+20x15}
      - {series: 'lnet_failures_total{instance="b", cause="remote_error"}', values: 0+99x15}
    alert_rule_test:
      - alertname: LNetDrops
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "1 nodes drop 100 messages a minute or more; lnet:dropped_messages:rate5m names them"}
      - alertname: LNetTimeouts
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "1 nodes have 30 timeouts a minute or more; lnet:timeouts:rate5m names them"}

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

  - name: a fatal error does not wait for the next diagnosis (a), which may name another cause (b)
    input_series:
      - {series: 'lnet_diagnosis_age_seconds{instance="a"}', values: 0+60x5}
      - {series: 'lnet_ni_up{instance="a", nid="10.0.0.1@o2ib"}', values: 0x5}
      - {series: 'lnet_ni_fatal_error{instance="a", nid="10.0.0.1@o2ib"}', values: 1x5}
      - {series: 'lnet_diagnosis_age_seconds{instance="b"}', values: 5x5}
      - {series: 'lnet_ni_up{instance="b", nid="10.0.0.2@o2ib"}', values: 0x5}
      - {series: 'lnet_ni_fatal_error{instance="b", nid="10.0.0.2@o2ib"}', values: 1x5}
      - {series: 'lnet_cause{instance="b", cause="address-lost", severity="critical", end="local", nid="10.0.0.2@o2ib"}', values: 1x5}
    alert_rule_test:
      - alertname: LNetNIFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, nid: 10.0.0.1@o2ib}
            exp_annotations: {summary: "NI 10.0.0.1@o2ib has failed"}

  - name: a diagnosis decides, against the single metrics (b) and without them (a)
    input_series:
      - {series: 'lnet_diagnosis_age_seconds{instance="a"}', values: 5x15}
      - {series: 'lnet_ni_up{instance="a", nid="10.0.0.1@o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="a", cause="link-down", severity="critical", end="local", nid="10.0.0.1@o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="a", cause="load", severity="warning", end="local", nid="10.0.0.2@o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="a", cause="uneven-rails", severity="warning", end="local", nid="10.0.0.3@o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="a", cause="router-buffers", severity="warning", end="local"}', values: 1x15}
      - {series: 'lnet_cause{instance="a", cause="load", severity="warning", end="unknown", peer_nid="10.0.1.1@o2ib"}', values: 1x15}
      - {series: 'lnet_diagnosis_age_seconds{instance="b"}', values: 5x15}
      - {series: 'lnet_ni_up{instance="b", nid="10.0.0.9@o2ib"}', values: 0x15}
      - {series: 'lnet_ni_available_tx_credits{instance="b", nid="10.0.0.9@o2ib", cpt="1"}', values: -28x15}
      - {series: 'lnet_router_available_buffers{instance="b", pool="large"}', values: -9x15}
      - {series: 'lnet_worst_peer_health{instance="b", peer_nid="10.0.1.2@o2ib"}', values: 900x15}
      - {series: 'lnet_worst_peer_queued_messages{instance="b", peer_nid="10.0.1.3@o2ib"}', values: 120x15}
    alert_rule_test:
      - alertname: LNetNIFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, nid: 10.0.0.1@o2ib}
            exp_annotations: {summary: "NI 10.0.0.1@o2ib has failed"}
      - alertname: LNetNIStarved
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, cause: load, nid: 10.0.0.2@o2ib}
            exp_annotations: {summary: "Messages wait too long for the credits of NI 10.0.0.2@o2ib"}
      - alertname: LNetRailImbalance
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, cause: uneven-rails, nid: 10.0.0.3@o2ib}
            exp_annotations: {summary: "NI 10.0.0.3@o2ib sends under half its share of its net"}
      - alertname: LNetRouterBuffersExhausted
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, cause: router-buffers}
            exp_annotations: {summary: "Messages wait for router buffers on a"}
      - alertname: LNetPeersStarved
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, peer_nid: 10.0.1.1@o2ib}
            exp_annotations: {summary: "Messages on 1 nodes wait for the credits of 10.0.1.1@o2ib"}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 5}]

  - name: late answers from a remote net are one alert, and none if a node there knows its own cause
    input_series:
      - {series: 'lnet_cause{instance="a", cause="no-reply", severity="warning", net="o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="b", cause="peer-slow", severity="warning", net="o2ib"}', values: 1x15}
      - {series: 'lnet_cause{instance="b", cause="peer-slow", severity="warning", net="o2ib1"}', values: 1x15}
      - {series: 'lnet_cause{instance="t", cause="slow-service", severity="warning"}', values: 1x15}
      - {series: 'lnet_ni_info{instance="t", nid="10.0.1.9@o2ib1"}', values: 1x15}
    alert_rule_test:
      - alertname: LNetRemoteNetTrouble
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, net: o2ib}
            exp_annotations: {summary: "2 nodes have trouble with o2ib; lnetstat fleet doctor says more"}
