# SPDX-License-Identifier: MIT OR Apache-2.0
# Alerts on the default metrics of `lnetstat export`. What many nodes say of one peer or gateway is
# one alert, and none if that node has an alert of its own. A label `cluster` keeps clusters apart.
# Where the exporter makes a diagnosis, that says what is at fault. Single metrics are judged only
# on the other nodes. Low-water marks are history, and page nobody.
groups:
  - name: lnet
    rules:
      # Prometheus renames our label if the site gives its targets a role too.
      - record: lnet:node:role
        expr: group by (cluster, instance, role) (label_replace(lnet_node_info, "role", "$1", "exported_role", "(.+)"))

      # Each node with its role. One that stops answering stays here for as long as it is a target.
      - record: lnet:node:known
        expr: >-
          lnet:node:role
          or on (cluster, instance) group by (cluster, instance) (lnet_up)
          or on (cluster, instance) (lnet:node:known and on (cluster, instance) up)
          or on (cluster, instance) group by (cluster, instance) (up{job=~".*lnet.*"})

      - record: lnet:node:silent
        expr: lnet:node:known unless on (cluster, instance) lnet_up

      # The NIDs of the nodes that are not clients, as their peers name them.
      - record: lnet:nid:known
        expr: >-
          group by (cluster, instance, peer_nid) (
            label_replace(lnet_ni_info{nid!="0@lo"}, "peer_nid", "$1", "nid", "(.*)")
            unless on (cluster, instance) lnet:node:known{role="client"}
          )
          or on (cluster, instance) (lnet:nid:known and on (cluster, instance) lnet:node:known)

      # LNet marks a router's NI down when its net is quiet, which is no fault of the NI.
      # On a large node the diagnosis can be minutes old, so a fatal error does not wait for it.
      - record: lnet:ni:failed
        expr: >-
          max without (cause, severity, end) (lnet_cause{cause="link-down"})
          or (
            lnet_ni_up == 0
            unless on (cluster, instance, nid) (lnet_ni_fatal_error == 0 and on (cluster, instance) lnet:node:role{role="router"})
            unless on (cluster, instance) lnet_diagnosis_age_seconds
          )
          or (lnet_ni_fatal_error == 1 unless on (cluster, instance, nid) lnet_cause)

      # The causes at a node itself that no other alert covers.
      - record: lnet:node:cause
        expr: >-
          max by (cluster, instance, cause, severity) (
            lnet_cause{peer_nid="", net="", cause!~"lnet-hung|lnet-down|link-down|router-buffers|load|uneven-rails"}
          )

      # The NIDs whose own node has an alert.
      - record: lnet:nid:explained
        expr: >-
          lnet:nid:known
          and on (cluster, instance) (lnet:node:silent or lnet:ni:failed or lnet:node:cause or lnet_up == 0)

      - record: lnet:gateway:down_on_nodes
        expr: count by (cluster, gateway) (group by (cluster, instance, gateway) (lnet_route_up == 0))

      # A client that is off keeps a low health on its servers and routers, and LNet lists its own NIDs as peers.
      - record: lnet:peer:unhealthy_on_nodes
        expr: >-
          count by (cluster, peer_nid) (
            (lnet_worst_peer_health < 1000 unless on (cluster, instance, peer_nid) lnet:nid:known)
            unless (
              lnet_worst_peer_health and on (cluster, instance) lnet:node:role{role=~"server|router"}
              unless on (cluster, peer_nid) lnet:nid:known
            )
            unless on (cluster, instance, peer_nid) label_replace(lnet_ni_info, "peer_nid", "$1", "nid", "(.*)")
            unless on (cluster, instance) lnet:ni:failed
            unless on (cluster, instance) lnet_diagnosis_age_seconds
          )

      - record: lnet:peer:accused_by_nodes
        expr: count by (cluster, peer_nid) (group by (cluster, instance, peer_nid) (lnet_cause{peer_nid!="", cause!~"load|router-buffers"}))

      # A long queue that moves is a link in full use. Without the module there are no ages.
      - record: lnet:peer:starved_on_nodes
        expr: >-
          count by (cluster, peer_nid) (
            lnet_cause{cause="load", peer_nid!=""}
            or (
              (
                lnet_worst_peer_queue_wait_seconds >= 5
                or (lnet_worst_peer_queued_messages >= 64 unless lnet_worst_peer_queue_wait_seconds < 1)
              )
              unless on (cluster, instance) lnet_diagnosis_age_seconds
            )
          )

      - record: lnet:peer:with_route_down
        expr: label_replace(lnet:gateway:down_on_nodes, "peer_nid", "$1", "gateway", "(.*)")

      # The silent nodes that others fail to reach too.
      - record: lnet:node:down
        expr: >-
          lnet:node:silent and on (cluster, instance) (
            lnet:nid:known and on (cluster, peer_nid)
            (lnet:peer:with_route_down or lnet:peer:unhealthy_on_nodes or on (cluster, peer_nid) lnet:peer:accused_by_nodes)
          )

      # A healthy server drops the acknowledgements that it no longer waits for.
      - record: lnet:dropped_messages:rate5m
        expr: >-
          clamp_min(rate(lnet_dropped_messages_total[5m]) - sum without (nid) (rate(lnet_ni_dropped_acks_total[5m])), 0)
          or rate(lnet_dropped_messages_total[5m])

      - record: lnet:timeouts:rate5m
        expr: sum without (cause) (rate(lnet_failures_total{cause=~".*timeout"}[5m]))

      # Of the NIs that are up, with their net.
      - record: lnet:ni_sent_messages:rate5m
        expr: >-
          (rate(lnet_ni_sent_messages_total[5m]) and lnet_ni_up == 1)
          * ignoring (net, interface) group_left (net) lnet_ni_info

      - alert: LNetNodeDown
        expr: lnet:node:down
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gives no metrics, and other nodes do not reach it"

      - alert: LNetExporterDown
        expr: lnet:node:silent{role!~"client|"} unless lnet:node:down
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} gives no LNet metrics: the node or its exporter is down"

      - alert: LNetClientsSilent
        expr: count by (cluster) (lnet:node:silent{role="client"}) > count by (cluster) (lnet:node:known{role="client"}) / 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} clients, over 1% of all, give no LNet metrics"

      - alert: LNetUnknownNodesSilent
        expr: count by (cluster) (lnet:node:silent{role=""})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes have given no LNet metrics, so their roles are not known; lnet:node:silent names them"

      - alert: LNetInstanceShared
        expr: count by (cluster, instance) (group by (cluster, instance, host, exported_host) (lnet_node_info)) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} hosts are the instance {{ $labels.instance }}, so these alerts take them for one"

      - alert: LNetTextfileStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?lnet\\.prom"} > 600
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The LNet metrics of {{ $labels.instance }} are over ten minutes old"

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
        expr: lnet:ni:failed
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "NI {{ $labels.nid }} has failed"

      - alert: LNetNodeTrouble
        expr: lnet:node:cause
        for: 5m
        annotations:
          summary: "{{ $labels.instance }} reports {{ $labels.cause }}; lnetstat doctor there says more"

      # Peers that are off lower an NI's health too. A diagnosis tells that apart, so it replaces this alert.
      - alert: LNetNIUnhealthy
        expr: lnet_ni_health{nid!="0@lo"} < 1000 unless on (cluster, instance) lnet_diagnosis_age_seconds
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "NI {{ $labels.nid }} has health {{ $value }} of 1000"

      - alert: LNetNIStarved
        expr: >-
          max without (severity, end) (lnet_cause{cause="load", peer_nid=""})
          or (-lnet_ni_available_tx_credits > 0 unless on (cluster, instance) lnet_diagnosis_age_seconds)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ if $labels.cause }}Messages wait too long for the credits of NI {{ $labels.nid }}
            {{- else }}{{ $value }} messages wait for the credits of NI {{ $labels.nid }} on CPT {{ $labels.cpt }}{{ end }}

      - alert: LNetRouteDown
        expr: >-
          lnet:gateway:down_on_nodes
          unless on (cluster, gateway) label_replace(lnet:nid:explained, "gateway", "$1", "peer_nid", "(.*)")
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The route through {{ $labels.gateway }} is down on {{ $value }} nodes"

      - alert: LNetNoRoute
        expr: count by (cluster, net) (lnet_remote_net_live_routes == 0 unless on (cluster, instance) lnet:ni:failed)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} nodes have no route to {{ $labels.net }} that is up"

      - alert: LNetPeerTrouble
        expr: lnet:peer:accused_by_nodes unless on (cluster, peer_nid) (lnet:nid:explained or lnet:peer:with_route_down)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes have trouble with {{ $labels.peer_nid }}; lnetstat fleet doctor says more"

      # Behind gateways, a node cannot always tell which peer does not answer.
      - alert: LNetRemoteNetTrouble
        expr: >-
          count by (cluster, net) (group by (cluster, instance, net) (lnet_cause{peer_nid="", net!=""}))
          unless on (cluster, net) (label_replace(lnet:nid:explained, "net", "$1", "peer_nid", ".*@(.*)") or lnet_remote_net_live_routes == 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes have trouble with {{ $labels.net }}; lnetstat fleet doctor says more"

      - alert: LNetPeerUnhealthy
        expr: >-
          lnet:peer:unhealthy_on_nodes
          unless on (cluster, peer_nid) (lnet:nid:explained or lnet:peer:with_route_down or lnet:peer:accused_by_nodes)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Peer {{ $labels.peer_nid }} has lost health on {{ $value }} nodes"

      - alert: LNetPeersStarved
        expr: >-
          lnet:peer:starved_on_nodes
          unless on (cluster, peer_nid) (lnet:nid:explained or lnet:peer:with_route_down or lnet:peer:accused_by_nodes)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Messages on {{ $value }} nodes wait for the credits of {{ $labels.peer_nid }}"

      - alert: LNetRouterBuffersExhausted
        expr: >-
          max without (severity, end) (lnet_cause{cause="router-buffers"})
          or (-lnet_router_available_buffers > 0 unless on (cluster, instance) lnet_diagnosis_age_seconds)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ if $labels.cause }}Messages wait for{{ else }}{{ $value }} messages wait for {{ $labels.pool }}{{ end }}
            router buffers on {{ $labels.instance }}

      - alert: LNetDrops
        expr: count by (cluster) (lnet:dropped_messages:rate5m * 60 >= 100)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes drop 100 messages a minute or more; lnet:dropped_messages:rate5m names them"

      - alert: LNetTimeouts
        expr: count by (cluster) (lnet:timeouts:rate5m * 60 >= 30)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes have 30 timeouts a minute or more; lnet:timeouts:rate5m names them"

      # A diagnosis names the peer, so it replaces this alert too.
      - alert: LNetConnectionErrors
        expr: increase(lnet_lnd_errors_total[5m]) >= 3 unless on (cluster, instance) lnet_diagnosis_age_seconds
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Connections of {{ $labels.lnd }} on {{ $labels.instance }} keep failing; see lnetstat events"

      - alert: LNetRailImbalance
        expr: >-
          max without (severity, end) (lnet_cause{cause="uneven-rails"})
          or (
            lnet:ni_sent_messages:rate5m
            < ignoring (nid) group_left () avg without (nid) (lnet:ni_sent_messages:rate5m) / 2
            and ignoring (nid) sum without (nid) (lnet:ni_sent_messages:rate5m) > 1000
            unless on (cluster, instance) lnet_diagnosis_age_seconds
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "NI {{ $labels.nid }} sends under half its share of {{ or $labels.net `its net` }}"
