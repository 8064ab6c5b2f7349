statistics:
    msgs_alloc: 1
    msgs_max: 5
    rst_alloc: 15
    errors: 0
    send_count: 25
    resend_count: 0
    response_timeout_count: 0
    local_interrupt_count: 0
    local_dropped_count: 0
    local_aborted_count: 0
    local_no_route_count: 0
    local_timeout_count: 0
    local_error_count: 0
    remote_dropped_count: 0
    remote_error_count: 0
    remote_timeout_count: 0
    network_timeout_count: 0
    recv_count: 25
    route_count: 0
    drop_count: 0
    send_length: 1728
    recv_length: 672
    route_length: 0
    drop_length: 0
routing:
    - cpt[0]:
          tiny:
              npages: 0
              nbuffers: 512
              credits: 512
              mincredits: 512
          small:
              npages: 1
              nbuffers: 4096
              credits: 4096
              mincredits: 4096
          large:
              npages: 256
              nbuffers: 256
              credits: 256
              mincredits: 256
    - cpt[1]:
          tiny:
              npages: 0
              nbuffers: 512
              credits: 512
              mincredits: 512
          small:
              npages: 1
              nbuffers: 4096
              credits: 4096
              mincredits: 4096
          large:
              npages: 256
              nbuffers: 256
              credits: 256
              mincredits: 256
    - enable: 1
buffers:
    tiny: 1024
    small: 8192
    large: 512
net:
-     net type: lo
      local NI(s):
      -     nid: 0@lo
            status: up
            statistics:
                  send_count: 0
                  recv_count: 0
                  drop_count: 0
                  put_egress_samples: 0
                  put_egress_min_nsec: 0
                  put_egress_max_nsec: 0
                  put_egress_avg_nsec: 0
                  get_rtt_samples: 0
                  get_rtt_min_nsec: 0
                  get_rtt_max_nsec: 0
                  get_rtt_avg_nsec: 0
                  put_ack_samples: 0
                  put_ack_min_nsec: 0
                  put_ack_max_nsec: 0
                  put_ack_avg_nsec: 0
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 0
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 0
                  peer_credits: 0
                  peer_buffer_credits: 0
                  credits: 0
            dev cpt: -1
            CPT: "[0,1]"
-     net type: o2ib
      local NI(s):
      -     nid: 192.168.1.2@o2ib
            status: down
            interfaces:
                  0: ib0
            statistics:
                  send_count: 9
                  recv_count: 9
                  drop_count: 0
                  put_egress_samples: 3
                  put_egress_min_nsec: 17084078
                  put_egress_max_nsec: 57388493
                  put_egress_avg_nsec: 43196995
                  get_rtt_samples: 3
                  get_rtt_min_nsec: 10320612
                  get_rtt_max_nsec: 324770275
                  get_rtt_avg_nsec: 133279161
                  put_ack_samples: 3
                  put_ack_min_nsec: 23291701
                  put_ack_max_nsec: 81128151
                  put_ack_avg_nsec: 54158910
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 3
                  get: 6
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 3
                  reply: 3
                  ack: 3
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  peercredits_hiw: 4
                  concurrent_sends: 8
                  map_on_demand: true
                  fmr_pool_size: 512
                  fmr_flush_trigger: 384
                  fmr_cache: 1
                  ntx: 512
                  conns_per_peer: 2
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
      -     nid: 192.168.1.3@o2ib
            status: down
            interfaces:
                  0: ib1
            statistics:
                  send_count: 3
                  recv_count: 3
                  drop_count: 0
                  put_egress_samples: 0
                  put_egress_min_nsec: 0
                  put_egress_max_nsec: 0
                  put_egress_avg_nsec: 0
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 4730661498
                  get_rtt_max_nsec: 4730661498
                  get_rtt_avg_nsec: 4730661498
                  put_ack_samples: 0
                  put_ack_min_nsec: 0
                  put_ack_max_nsec: 0
                  put_ack_avg_nsec: 0
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 0
                  get: 3
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 2
                  reply: 1
                  ack: 0
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  peercredits_hiw: 4
                  concurrent_sends: 8
                  map_on_demand: true
                  fmr_pool_size: 512
                  fmr_flush_trigger: 384
                  fmr_cache: 1
                  ntx: 512
                  conns_per_peer: 1
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
      -     nid: 192.168.1.4@o2ib
            status: down
            interfaces:
                  0: ib2
            statistics:
                  send_count: 4
                  recv_count: 4
                  drop_count: 0
                  put_egress_samples: 0
                  put_egress_min_nsec: 0
                  put_egress_max_nsec: 0
                  put_egress_avg_nsec: 0
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 5325214852
                  get_rtt_max_nsec: 5325214852
                  get_rtt_avg_nsec: 5325214852
                  put_ack_samples: 0
                  put_ack_min_nsec: 0
                  put_ack_max_nsec: 0
                  put_ack_avg_nsec: 0
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 0
                  get: 4
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 3
                  reply: 1
                  ack: 0
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  peercredits_hiw: 4
                  concurrent_sends: 8
                  map_on_demand: true
                  fmr_pool_size: 512
                  fmr_flush_trigger: 384
                  fmr_cache: 1
                  ntx: 512
                  conns_per_peer: 1
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
-     net type: tcp
      local NI(s):
      -     nid: 192.168.8.2@tcp
            status: down
            interfaces:
                  0: eth0
            statistics:
                  send_count: 9
                  recv_count: 9
                  drop_count: 0
                  put_egress_samples: 5
                  put_egress_min_nsec: 2035459
                  put_egress_max_nsec: 38653792
                  put_egress_avg_nsec: 13914018
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 23231884
                  get_rtt_max_nsec: 23231884
                  get_rtt_avg_nsec: 23231884
                  put_ack_samples: 5
                  put_ack_min_nsec: 10913268
                  put_ack_max_nsec: 43812200
                  put_ack_avg_nsec: 24069534
            udsp info:
                  net priority: -1
                  nid priority: -1
            sent_stats:
                  put: 6
                  get: 3
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 1
                  get: 2
                  reply: 1
                  ack: 5
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  fatal_error: 0
                  health value: 1000
                  interrupts: 0
                  dropped: 0
                  aborted: 0
                  no route: 0
                  timeouts: 0
                  error: 0
                  ping_count: 0
                  next_ping: 0
            tunables:
                  peer_timeout: 180
                  peer_credits: 8
                  peer_buffer_credits: 0
                  credits: 256
            lnd tunables:
                  conns_per_peer: 1
                  timeout: 50
                  tos: -1
            dev cpt: -1
            CPT: "[0,1]"
peer:
-     primary nid: 192.168.2.2@o2ib
      Multi-Rail: true
      peer state: 1361
      peer ni:
      -     nid: 192.168.2.2@o2ib
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: up
            max_ni_tx_credits: 8
            available_tx_credits: 8
            min_tx_credits: 6
            tx_q_num_of_buf: 0
            available_rtr_credits: 8
            min_rtr_credits: 8
            refcount: 1
            statistics:
                  send_count: 9
                  recv_count: 9
                  drop_count: 0
                  put_egress_samples: 2
                  put_egress_min_nsec: 17084078
                  put_egress_max_nsec: 57388493
                  put_egress_avg_nsec: 37236285
                  get_rtt_samples: 3
                  get_rtt_min_nsec: 10320612
                  get_rtt_max_nsec: 4730661498
                  get_rtt_avg_nsec: 1688584128
                  put_ack_samples: 2
                  put_ack_min_nsec: 23291701
                  put_ack_max_nsec: 58056878
                  put_ack_avg_nsec: 40674289
            sent_stats:
                  put: 2
                  get: 7
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 4
                  reply: 3
                  ack: 2
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
      -     nid: 192.168.2.3@o2ib
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: up
            max_ni_tx_credits: 8
            available_tx_credits: 7
            min_tx_credits: 6
            tx_q_num_of_buf: 168
            available_rtr_credits: 8
            min_rtr_credits: 8
            refcount: 2
            statistics:
                  send_count: 7
                  recv_count: 7
                  drop_count: 0
                  put_egress_samples: 1
                  put_egress_min_nsec: 55118415
                  put_egress_max_nsec: 55118415
                  put_egress_avg_nsec: 55118415
                  get_rtt_samples: 2
                  get_rtt_min_nsec: 64746598
                  get_rtt_max_nsec: 5325214852
                  get_rtt_avg_nsec: 2694980725
                  put_ack_samples: 1
                  put_ack_min_nsec: 81128151
                  put_ack_max_nsec: 81128151
                  put_ack_avg_nsec: 81128151
            sent_stats:
                  put: 1
                  get: 6
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 4
                  reply: 2
                  ack: 1
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
      -     nid: 172.168.2.2@o2ib1
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: NA
            max_ni_tx_credits: 0
            available_tx_credits: 0
            min_tx_credits: 0
            tx_q_num_of_buf: 0
            available_rtr_credits: 0
            min_rtr_credits: 0
            refcount: 2
            statistics:
                  send_count: 0
                  recv_count: 0
                  drop_count: 0
                  put_egress_samples: 0
                  put_egress_min_nsec: 0
                  put_egress_max_nsec: 0
                  put_egress_avg_nsec: 0
                  get_rtt_samples: 0
                  get_rtt_min_nsec: 0
                  get_rtt_max_nsec: 0
                  get_rtt_avg_nsec: 0
                  put_ack_samples: 0
                  put_ack_min_nsec: 0
                  put_ack_max_nsec: 0
                  put_ack_avg_nsec: 0
            sent_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
      -     nid: 192.168.8.3@tcp
            udsp info:
                  net priority: -1
                  nid priority: -1
            state: up
            max_ni_tx_credits: 8
            available_tx_credits: 8
            min_tx_credits: 6
            tx_q_num_of_buf: 0
            available_rtr_credits: 8
            min_rtr_credits: 8
            refcount: 1
            statistics:
                  send_count: 9
                  recv_count: 9
                  drop_count: 0
                  put_egress_samples: 5
                  put_egress_min_nsec: 2035459
                  put_egress_max_nsec: 38653792
                  put_egress_avg_nsec: 13914018
                  get_rtt_samples: 1
                  get_rtt_min_nsec: 23231884
                  get_rtt_max_nsec: 23231884
                  get_rtt_avg_nsec: 23231884
                  put_ack_samples: 5
                  put_ack_min_nsec: 10913268
                  put_ack_max_nsec: 43812200
                  put_ack_avg_nsec: 24069534
            sent_stats:
                  put: 6
                  get: 3
                  reply: 0
                  ack: 0
                  hello: 0
            received_stats:
                  put: 1
                  get: 2
                  reply: 1
                  ack: 5
                  hello: 0
            dropped_stats:
                  put: 0
                  get: 0
                  reply: 0
                  ack: 0
                  hello: 0
            health stats:
                  health value: 1000
                  dropped: 0
                  timeout: 0
                  error: 0
                  network timeout: 0
                  ping_count: 0
                  next_ping: 0
