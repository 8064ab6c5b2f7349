// SPDX-License-Identifier: GPL-2.0

// Every struct member, function and constant of Lustre's that the module uses. Both the module
// (`layout.rs`) and `scripts/module/bind` include this list.
//
// Members are grouped by the lock that a reader must hold; `locks.rs` has the locks, and `types.rs`
// the types. The list is unsafe code: it promises that, with that lock held, a pointer is null or
// points to a live object, and a list does not change. `Unlocked` members may be read whenever
// their object is live.
//
// `name = a.b` gives a member of a member, or of a union, a name of its own.

lustre! {
    structs {
        list_head in lnet { Unlocked { next: Address, prev: Address } }
        hlist_head in ksocklnd { Unlocked { first: Address } }
        hlist_node in ksocklnd { Unlocked { next: Address } }

        lnet in lnet {
            Unlocked {
                ln_cpt_number: u32,
                ln_state: i32,
                ln_refcount: i32,
                // `lnet`'s exit function frees or destroys these four; see `net_lock.rs`.
                ln_cpt_table: Address,
                ln_net_lock: Address,
                ln_res_lock: Address,
                ln_api_mutex: Embedded,
            }
            AnyCpt {
                ln_routing: i32,
                ln_nets: List<lnet_net, lnet>,
                ln_counters: PerCpt<lnet_counters>,
                ln_peer_tables: PerCpt<lnet_peer_table>,
                ln_rtrpools: Unchecked<PerCpt<lnet_rtrbufpool>>,
                ln_remote_nets_hbits: u32,
                ln_remote_nets_hash: Ptr<List<lnet_remotenet, lnet>>,
                ln_routers: List<lnet_peer, lnet>,
                ln_msg_containers: PerCpt<lnet_msg_container>,
                ln_nportals: i32,
                ln_portals: Ptr<Ptr<lnet_portal>>,
                ln_drop_rules: Queue,
                ln_delay_rules: Queue,
                ln_dc_state: i32,
                ln_dc_request: Queue,
                ln_dc_working: Queue,
                ln_mt_state: i32,
                ln_mt_resendqs: Unchecked<PerCpt<Unchecked<Queue>>>,
                ln_mt_rstq: Unchecked<PerCpt<Unchecked<List<lnet_rsp_tracker, lnet>>>>,
                ln_late_msg_count: Optional<u32>,
                ln_late_msg_nsecs: Optional<u64>,
            }
        }
        lnet_counters in lnet {
            OwnCpt { lct_common: lnet_counters_common, lct_health: lnet_counters_health }
        }
        lnet_counters_common in lnet {
            OwnCpt {
                lcc_msgs_alloc: u32,
                lcc_msgs_max: Writable<u32, OwnCpt>,
                lcc_errors: Writable<u32, OwnCpt>,
                lcc_send_count: Writable<u32, OwnCpt>,
                lcc_recv_count: Writable<u32, OwnCpt>,
                lcc_route_count: Writable<u32, OwnCpt>,
                lcc_drop_count: Writable<u32, OwnCpt>,
                lcc_send_length: Writable<u64, OwnCpt>,
                lcc_recv_length: Writable<u64, OwnCpt>,
                lcc_route_length: Writable<u64, OwnCpt>,
                lcc_drop_length: Writable<u64, OwnCpt>,
            }
        }
        lnet_counters_health in lnet {
            OwnCpt {
                lch_rst_alloc: u32,
                lch_resend_count: Writable<u32, OwnCpt>,
                lch_response_timeout_count: Writable<u32, OwnCpt>,
                lch_local_interrupt_count: Writable<u32, OwnCpt>,
                lch_local_dropped_count: Writable<u32, OwnCpt>,
                lch_local_aborted_count: Writable<u32, OwnCpt>,
                lch_local_no_route_count: Writable<u32, OwnCpt>,
                lch_local_timeout_count: Writable<u32, OwnCpt>,
                lch_local_error_count: Writable<u32, OwnCpt>,
                lch_remote_dropped_count: Writable<u32, OwnCpt>,
                lch_remote_error_count: Writable<u32, OwnCpt>,
                lch_remote_timeout_count: Writable<u32, OwnCpt>,
                lch_network_timeout_count: Writable<u32, OwnCpt>,
                lch_failed_resends: Optional<Writable<u32, OwnCpt>>,
                lch_successful_resends: Optional<Writable<u32, OwnCpt>>,
            }
        }
        // Shows `LNET_NRBPOOLS`.
        lnet_ioctl_pool_cfg in lnet { Unlocked { pl_pools: Optional<Length<3>> } }
        lnet_rtrbufpool in lnet {
            OwnCpt {
                rbp_npages: i32,
                rbp_nbuffers: i32,
                rbp_credits: i32,
                rbp_mincredits: Writable<i32, OwnCpt>,
                rbp_req_nbuffers: i32,
                rbp_msgs: List<lnet_msg, lnet_msg>,
            }
        }
        lnet_remotenet in lnet {
            AnyCpt { lrn_list: Link<lnet>, lrn_routes: List<lnet_route, lnet_remotenet>, lrn_net: u32 }
        }
        lnet_route in lnet {
            AnyCpt {
                lr_list: Link<lnet_remotenet>,
                lr_gateway: Ptr<lnet_peer>,
                lr_nid: Nid,
                lr_net: u32,
                lr_lnet: u32,
                lr_hops: i32,
                lr_priority: u32,
                lr_alive: i32,
                lr_single_hop: u8,
            }
        }

        // A message is reached only through a list whose lock keeps it from being finalized.
        lnet_msg in lnet {
            Unlocked {
                msg_activelist: Link<lnet_msg_container>,
                msg_list: Link<lnet_msg>,
                target = msg_target.nid: Nid,
                msg_initiator: Nid,
                msg_from: Nid,
                msg_type: u32,
                msg_deadline: i64,
                msg_t_start: Optional<i64>,
                msg_retry_count: u32,
                msg_tx_committed: Bits<u32>,
                msg_rx_committed: Bits<u32>,
                msg_tx_delayed: Bits<u32>,
                msg_rx_delayed: Bits<u32>,
                // Each holds a reference until the message has left every queue. A message that is
                // only active can drop it, but the NI is not freed until we drop the net lock.
                msg_txni: Ptr<lnet_ni>,
                msg_rxni: Ptr<lnet_ni>,
            }
        }
        lnet_msg_container in lnet { OwnCpt { msc_active: List<lnet_msg, lnet_msg_container> } }
        lnet_rsp_tracker in lnet {
            // Single words, or a NID, which are written under the resource lock.
            AnyCpt {
                rspt_on_list: Link<lnet>,
                rspt_next_hop_nid: Nid,
                rspt_deadline: i64,
                cookie = rspt_mdh.cookie: u64,
            }
        }
        lnet_portal in lnet {
            // Lustre takes no other lock of LNet's under `ptl_lock`, so it can nest in the net lock.
            AnyCpt {
                ptl_lock: SpinLock<PtlLock>,
                ptl_options: u32,
                ptl_mt_nmaps: i32,
                ptl_mtables: PerCpt<lnet_match_table>,
            }
            PtlLock { ptl_msg_delayed: List<lnet_msg, lnet_msg>, ptl_msg_stealing: Queue }
        }
        // A table's entries and their buffers all belong to the table's partition.
        lnet_match_table in lnet {
            // One bit for each of `LNET_MT_HASH_SIZE` chains, and one word more.
            Unlocked { mt_exhausted: Length<5> }
            ResLock { mt_mhash: Ptr<List<lnet_me, lnet_match_table>> }
        }
        lnet_me in lnet {
            ResLock { me_list: Link<lnet_match_table>, peer = me_match_id.nid: Nid, me_md: Ptr<lnet_libmd> }
        }
        lnet_libmd in lnet { ResLock { cookie = md_lh.lh_cookie: u64 } }

        lnet_element_stats in lnet {
            AnyCpt {
                el_send_stats: lnet_comm_count,
                el_recv_stats: lnet_comm_count,
                el_drop_stats: lnet_comm_count,
            }
        }
        lnet_comm_count in lnet {
            AnyCpt {
                co_put_count: Atomic<u32>,
                co_get_count: Atomic<u32>,
                co_reply_count: Atomic<u32>,
                co_ack_count: Atomic<u32>,
                co_hello_count: Atomic<u32>,
            }
        }
        lnet_latency_stats in lnet {
            AnyCpt {
                lls_samples: Optional<Atomic<u32>>,
                lls_sum_ns: Optional<Atomic<u64>>,
                lls_min_ns: Optional<Atomic<u64>>,
                lls_max_ns: Optional<Atomic<u64>>,
            }
        }
        lnet_nid_list in lnet { AnyCpt { nl_list: Link<lnet_nid_list>, nl_nid: Nid } }

        lnet_lnd in lnet {
            Unlocked {
                lnd_ctl: Callback<Ptr<lnet_ni>, u32, Address>,
                lnd_get_timeout: Optional<Callback>,
            }
        }
        lnet_net in lnet {
            Unlocked { net_lnd: Ptr<lnet_lnd> }
            AnyCpt {
                net_list: Link<lnet>,
                net_ni_list: List<lnet_ni, lnet_net>,
                net_rtr_pref_nids: List<lnet_nid_list, lnet_nid_list>,
                net_sel_priority: i32,
                net_last_alive: i64,
                net_tunables: lnet_ioctl_config_lnd_cmn_tunables,
            }
        }
        lnet_ioctl_config_lnd_cmn_tunables in lnet {
            AnyCpt {
                lct_peer_timeout: i32,
                lct_peer_tx_credits: i32,
                lct_peer_rtr_credits: i32,
                lct_max_tx_credits: i32,
            }
        }
        lnet_ni in lnet {
            Unlocked {
                ni_nid: Nid,
                ni_net: Ptr<lnet_net>,
                lnd_o2ib = ni_lnd_tunables.lnd_tun_u.lnd_o2ib: lnet_ioctl_config_o2iblnd_tunables,
                lnd_sock = ni_lnd_tunables.lnd_tun_u.lnd_sock: lnet_ioctl_config_socklnd_tunables,
            }
            AnyCpt {
                ni_netlist: Link<lnet_net>,
                ni_lock: SpinLock<NiLock>,
                ni_interface: CString,
                ni_net_ns: Address,
                ni_refs: PerCpt<i32>,
                ni_tx_queues: PerCpt<lnet_tx_queue>,
                ni_cpts: Ptr<u32>,
                ni_ncpts: u32,
                ni_dev_cpt: i32,
                ni_sel_priority: i32,
                ni_healthv: i32,
                ni_fatal_error_on: i32,
                ni_ping_count: u32,
                ni_next_ping: i64,
                ni_recovery: Linked,
                ni_recovery_state: u32,
                ni_stats: lnet_element_stats,
                ni_hstats: lnet_health_local_stats,
                ni_latency: Optional<Array<lnet_latency_stats>>,
            }
            NiLock { ni_status: PtrToEither<u32, lnet_ni_status> }
            // A queued message can lead to an NI of another LND, whose data is no `kib_net`.
            KibGlobalLock { ni_data: Unchecked<VoidPtr<kib_net>> }
        }
        lnet_ni_status in lnet { Unlocked { ns_status: u32 } }
        lnet_tx_queue in lnet {
            AnyCpt { tq_credits: i32, tq_credits_max: i32, tq_credits_min: Writable<i32, OwnCpt> }
            OwnCpt { tq_delayed: List<lnet_msg, lnet_msg> }
        }
        lnet_health_local_stats in lnet {
            AnyCpt {
                hlt_local_interrupt: Atomic<u32>,
                hlt_local_dropped: Atomic<u32>,
                hlt_local_aborted: Atomic<u32>,
                hlt_local_no_route: Atomic<u32>,
                hlt_local_timeout: Atomic<u32>,
                hlt_local_error: Atomic<u32>,
            }
        }
        lnet_ioctl_config_o2iblnd_tunables in lnet {
            Unlocked {
                lnd_peercredits_hiw: u32,
                lnd_map_on_demand: u32,
                lnd_concurrent_sends: u32,
                lnd_fmr_pool_size: u32,
                lnd_fmr_flush_trigger: u32,
                lnd_fmr_cache: u32,
                lnd_ntx: u16,
                lnd_conns_per_peer: u16,
                lnd_tos: Optional<i16>,
            }
        }
        lnet_ioctl_config_socklnd_tunables in lnet {
            Unlocked { lnd_conns_per_peer: u16, lnd_tos: Optional<i16> }
        }

        lnet_peer_table in lnet {
            AnyCpt { pt_hash: Ptr<List<lnet_peer_ni, lnet_peer_table>>, pt_zombies: i32 }
        }
        lnet_peer in lnet {
            // LNet rewrites it without the net lock.
            Unlocked { lp_primary_nid: Nid }
            AnyCpt {
                lp_state: u32,
                lp_rtr_refcount: i32,
                lp_peer_nets: List<lnet_peer_net, lnet_peer>,
                lp_rtr_list: Link<lnet>,
                lp_lock: SpinLock<PeerLock>,
                // Its writers hold every partition, as well as `lp_lock`.
                lp_dc_pendq: Queue,
                lp_health_sensitivity: Optional<u32>,
                // Single words, read without their writers' `lp_lock`.
                lp_alive: u8,
                lp_dc_error: i32,
                lp_ping_error: i32,
                lp_push_error: i32,
                lp_last_queued: i64,
                has_rtrq = lp_rtrq: Linked,
            }
            PeerLock { lp_rtrq: List<lnet_msg, lnet_msg> }
        }
        lnet_peer_net in lnet {
            AnyCpt {
                lpn_peer_nets: Link<lnet_peer>,
                lpn_peer_nis: List<lnet_peer_ni, lnet_peer_net>,
                lpn_peer: Ptr<lnet_peer>,
                lpn_sel_priority: i32,
                lpn_net_id: u32,
                lpn_healthv: i32,
                lpn_next_ping: i64,
            }
        }
        lnet_peer_ni in lnet {
            Unlocked { lpni_nid: Nid }
            AnyCpt {
                lpni_hashlist: Link<lnet_peer_table>,
                lpni_peer_nis: Link<lnet_peer_net>,
                lpni_peer_net: Ptr<lnet_peer_net>,
                // A net is freed only after its peer NIs have been unhashed.
                lpni_net: Ptr<lnet_net>,
                lpni_lock: SpinLock<PeerNiLock>,
                lpni_kref: i32,
                lpni_healthv: i32,
                lpni_ns_status: u32,
                lpni_sel_priority: i32,
                lpni_ping_count: u32,
                lpni_next_ping: i64,
                lpni_last_alive: i64,
                lpni_recovery: Linked,
                lpni_state: u32,
                lpni_cpt: u32,
                lpni_stats: lnet_element_stats,
                lpni_hstats: lnet_health_remote_stats,
                lpni_latency: Optional<Array<lnet_latency_stats>>,
                lpni_pref_nnids: u32,
                pref_nid = lpni_pref.nid: Nid,
                pref_nids = lpni_pref.nids: Unchecked<List<lnet_nid_list, lnet_nid_list>>,
            }
            OwnCpt { lpni_rtr_pref_nids: List<lnet_nid_list, lnet_nid_list> }
            PeerNiLock { lpni_txq: List<lnet_msg, lnet_msg> }
            // Single words, which stock also reads without `lpni_lock`.
            Unlocked {
                lpni_txcredits: i32,
                lpni_rtrcredits: i32,
                lpni_txqnob: i64,
                lpni_mintxcredits: Writable<i32, PeerNiLock>,
                lpni_minrtrcredits: Writable<i32, PeerNiLock>,
            }
        }
        lnet_health_remote_stats in lnet {
            AnyCpt {
                hlt_remote_dropped: Atomic<u32>,
                hlt_remote_timeout: Atomic<u32>,
                hlt_remote_error: Atomic<u32>,
                hlt_network_timeout: Atomic<u32>,
            }
        }

        // Requests that we fill in. The size of the last is part of an ioctl's number.
        libcfs_ioctl_data in lnet { Unlocked { ioc_nid: u64 } }
        lnet_ioctl_peer_cfg in lnet {
            Unlocked {
                ioc_len = prcfg_hdr.ioc_len: u32,
                prcfg_prim_nid: u64,
                prcfg_cfg_nid: u64,
                prcfg_count: u32,
            }
        }
        lnet_ioctl_config_data in lnet {}

        kib_data in ko2iblnd {
            Unlocked { kib_global_lock: Embedded, kib_init: i32 }
            KibGlobalLock {
                kib_peers: Array<HList<kib_peer_ni>>,
                kib_scheds: PerCpt<kib_sched_info>,
                kib_connd_lock: SpinLock<KibConndLock>,
            }
            KibConndLock {
                kib_connd_conns: Queue,
                kib_connd_zombies: Queue,
                kib_reconn_list: Queue,
                kib_reconn_wait: Queue,
            }
        }
        kib_sched_info in ko2iblnd {
            KibGlobalLock { ibs_lock: SpinLock<IbsLock>, ibs_nthreads: u32, ibs_cpt: u32 }
            IbsLock { ibs_conns: Queue }
        }
        kib_tunables in ko2iblnd { KibGlobalLock { kib_timeout: Ptr<i32> } }
        kib_net in ko2iblnd {
            KibGlobalLock {
                ibn_dev: Ptr<kib_dev>,
                ibn_npeers: i32,
                ibn_nconns: i32,
                ibn_tx_ps: PerCpt<kib_tx_poolset>,
                ibn_fmr_ps: PerCpt<kib_fmr_poolset>,
            }
        }
        kib_dev in ko2iblnd {
            KibGlobalLock { ibd_hdev: Ptr<kib_hca_dev>, ibd_failed_failover: i32 }
        }
        kib_hca_dev in ko2iblnd {
            KibGlobalLock {
                ibh_cmid: Address,
                ibh_ibdev: Unchecked<Ptr<ib_device>>,
                ibh_max_qp_wr: i32,
                ibh_port: u8,
                ibh_state: u32,
            }
        }
        // A set of pools has a lock and a list only if it has a net.
        kib_tx_poolset in ko2iblnd {
            KibGlobalLock {
                ps_net = tps_poolset.ps_net: Address,
                tps_poolset: Unchecked<kib_poolset>,
            }
        }
        kib_poolset in ko2iblnd {
            KibGlobalLock { ps_lock: SpinLock<PsLock> }
            PsLock { ps_pool_list: List<kib_pool, kib_poolset>, ps_increasing: i32, ps_next_retry: i64 }
        }
        kib_pool in ko2iblnd {
            Unlocked { po_list: Link<kib_poolset>, po_size: u32, po_allocated: u32 }
        }
        kib_fmr_poolset in ko2iblnd {
            // `pools.rs` checks `fps_net` before it takes the lock.
            KibGlobalLock { fps_net: Address, fps_lock: SpinLock<FpsLock> }
            FpsLock {
                fps_pool_list: List<kib_fmr_pool, kib_fmr_poolset>,
                fps_pool_size: u32,
                fps_increasing: i32,
                fps_next_retry: i64,
            }
        }
        kib_fmr_pool in ko2iblnd { Unlocked { fpo_list: Link<kib_fmr_poolset>, fpo_map_count: u32 } }
        // Its messages are finalized only after it has left its queue.
        kib_tx in ko2iblnd { Unlocked { tx_list: Link<kib_tx>, tx_lntmsg: Array<Ptr<lnet_msg>> } }
        kib_peer_ni in ko2iblnd {
            Unlocked {
                ibp_nid: EitherNid,
                // An NI's shutdown waits for its peers to be freed.
                ibp_ni: Ptr<lnet_ni>,
                // Null once the peer has left the table, to which it never returns.
                hashed_at = ibp_list.pprev: Address,
            }
            KibGlobalLock {
                ibp_list: HLink,
                ibp_conns: List<kib_conn, kib_peer_ni>,
                ibp_connreqs: Optional<List<kib_conn, kib_peer_ni>>,
                ibp_tx_queue: List<kib_tx, kib_tx>,
                ibp_reconnecting: u8,
                ibp_incarnation: u64,
                ibp_queue_depth: u16,
                ibp_queue_depth_mod: u16,
                ibp_max_frags: u16,
                ibp_accepting: u16,
                ibp_connecting: u16,
                ibp_races: u8,
                ibp_reconnected: u32,
                ibp_last_alive: i64,
                ibp_kref: i32,
            }
        }
        kib_conn in ko2iblnd {
            // A connection holds these from its creation to its destruction.
            Unlocked {
                ibc_peer: Ptr<kib_peer_ni>,
                ibc_cmid: Ptr<rdma_cm_id>,
                ibc_cq: Ptr<ib_cq>,
                ibc_state: u32,
                ibc_incarnation: u64,
                // Single words, read without their writers' `kib_global_lock`.
                ibc_comms_error: i32,
                ibc_max_frags: u16,
                ibc_reconnect: Bits<u32>,
            }
            KibGlobalLock {
                ibc_list: Link<kib_peer_ni>,
                ibc_lock: SpinLock<IbcLock>,
                ibc_sched: Ptr<kib_sched_info>,
                ibc_refcount: i32,
                ibc_queue_depth: u16,
                // Single words, read without their writers' `ibc_lock`.
                ibc_nsends_posted: i32,
                ibc_noops_posted: i32,
                ibc_credits: i32,
                ibc_outstanding_credits: i32,
                ibc_reserved_credits: i32,
                ibc_last_send: i64,
            }
            IbcLock {
                ibc_tx_queue: List<kib_tx, kib_tx>,
                ibc_tx_queue_nocred: List<kib_tx, kib_tx>,
                ibc_tx_queue_rsrvd: List<kib_tx, kib_tx>,
                ibc_tx_noops: List<kib_tx, kib_tx>,
                ibc_active_txs: List<kib_tx, kib_tx>,
            }
        }
        // Private data, which can be shorter than these. `handshake.rs` checks each member's end.
        kib_msg in ko2iblnd {
            Unlocked {
                ibm_magic: u32,
                ibm_srcnid: u64,
                ibm_dstnid: u64,
                max_frags = ibm_u.connparams.ibcp_max_frags: u16,
            }
        }
        kib_rej in ko2iblnd {
            Unlocked { ibr_magic: u32, ibr_why: u8, max_frags = ibr_cp.ibcp_max_frags: u16 }
        }
        // As ko2iblnd sees them, which may be through a vendor's OFED.
        rdma_cm_id in ko2iblnd {
            Unlocked { qp: Ptr<ib_qp>, event_handler: Address }
            // An established connection's route no longer changes.
            KibGlobalLock { path_rec = route.path_rec: Ptr<sa_path_rec> }
        }
        sa_path_rec in ko2iblnd { KibGlobalLock { mtu: u8 } }
        rdma_cm_event in ko2iblnd {
            Unlocked {
                event: u32,
                status: i32,
                private_data = param.conn.private_data: Address,
                private_data_len = param.conn.private_data_len: u8,
            }
        }
        ib_qp in ko2iblnd { Unlocked { qp_num: u32 } }
        ib_cq in ko2iblnd { Unlocked { id = res.id: u32 } }
        ib_device in ko2iblnd { KibGlobalLock { kobj = dev.kobj: Embedded } }

        lnet_processid in ksocklnd { Unlocked { nid: Optional<Nid> } }
        ksock_nal_data in ksocklnd {
            Unlocked { ksnd_global_lock: Embedded, ksnd_init: i32 }
            KsndGlobalLock {
                ksnd_peers: Array<HList<ksock_peer_ni>>,
                ksnd_schedulers: PerCpt<ksock_sched>,
                ksnd_connd_lock: SpinLock<KsndConndLock>,
                ksnd_reaper_lock: SpinLock<KsndReaperLock>,
            }
            KsndConndLock {
                ksnd_connd_routes: Queue,
                ksnd_connd_connreqs: Queue,
                ksnd_connd_connecting: u32,
                ksnd_connd_running: u32,
            }
            KsndReaperLock { ksnd_enomem_conns: Queue, ksnd_deathrow_conns: Queue }
        }
        ksock_tunables in ksocklnd { KsndGlobalLock { ksnd_timeout: Ptr<i32> } }
        ksock_sched in ksocklnd {
            KsndGlobalLock { kss_lock: SpinLock<KssLock>, kss_nthreads: u32, kss_cpt: u32 }
            KssLock { kss_rx_conns: Queue, kss_tx_conns: Queue }
        }
        // Its message is finalized only after it has left its queue.
        ksock_tx in ksocklnd { Unlocked { tx_list: Link<ksock_tx>, tx_lnetmsg: Ptr<lnet_msg> } }
        ksock_conn_cb in ksocklnd {
            KsndGlobalLock {
                ksnr_connecting: Bits<u32>,
                ksnr_retry_count: Optional<u32>,
                ksnr_retry_interval: i64,
                ksnr_timeout: i64,
                ksnr_max_conns: u32,
            }
        }
        ksock_peer_ni in ksocklnd {
            Unlocked { nid = ksnp_id.nid: EitherNid, ksnp_ni: Ptr<lnet_ni> }
            // A single word, which hooks read under the `ksnd_global_lock` that their callers hold.
            Unlocked { ksnp_incarnation: u64 }
            KsndGlobalLock {
                ksnp_list: HLink,
                ksnp_conns: List<ksock_conn, ksock_peer_ni>,
                ksnp_tx_queue: List<ksock_tx, ksock_tx>,
                ksnp_lock: SpinLock<KsnpLock>,
                ksnp_conn_cb: Ptr<ksock_conn_cb>,
                ksnp_accepting: i32,
                ksnp_last_alive: i64,
                ksnp_refcount: i32,
            }
            KsnpLock { ksnp_zc_req_list: Queue }
        }
        ksock_conn in ksocklnd {
            // A listed connection holds these, and hooks are given no other.
            Unlocked { ksnc_peer: Ptr<ksock_peer_ni>, ksnc_sock: Address, ksnc_myaddr: Embedded }
            KsndGlobalLock {
                ksnc_list: Link<ksock_peer_ni>,
                ksnc_scheduler: Ptr<ksock_sched>,
                ksnc_peeraddr: Embedded,
                ksnc_conn_refcount: i32,
                ksnc_type: Bits<i32>,
                ksnc_tx_nob: i32,
                ksnc_rx_state: u8,
                ksnc_rx_started: u8,
                ksnc_rx_deadline: i64,
                ksnc_tx_deadline: i64,
            }
            KssLock { ksnc_tx_queue: List<ksock_tx, ksock_tx> }
        }
    }

    // Functions with a kprobe, and the leading arguments that its handler reads. A `#[hint]` only
    // tells which directories to check. An `#[external]` is a hint whose callers that matter are in
    // other files, so it may be inlined or cloned in its own.
    hooked {
        lnet_connect_console_error in lnet (i32, Ptr<Nid>);
        kiblnd_cm_callback in ko2iblnd (Ptr<rdma_cm_id>, Ptr<rdma_cm_event>);
        kiblnd_connreq_done in ko2iblnd (Ptr<kib_conn>, i32);
        kiblnd_peer_connect_failed in ko2iblnd (Ptr<kib_peer_ni>, i32, i32);
        kiblnd_close_conn_locked in ko2iblnd (Ptr<kib_conn>, i32);
        ksocknal_lib_zc_capable in ksocklnd (Ptr<ksock_conn>);
        ksocknal_peer_failed in ksocklnd (Ptr<ksock_peer_ni>);
        ksocknal_close_conn_locked in ksocklnd (Ptr<ksock_conn>, i32);

        #[hint] lnet_udsp_apply_policies_on_lpni in lnet (Ptr<lnet_peer_ni>);
        #[hint] lnet_peer_ni_del_locked in lnet (Ptr<lnet_peer_ni>);
        #[hint] lnet_peer_discovery_complete in lnet (Ptr<lnet_peer>);
        #[external] lnet_clear_lazy_portal in lnet (Ptr<lnet_ni>, i32);
        #[hint] kiblnd_create_peer in ko2iblnd (Address, Address, PassedNid);
        #[hint] kiblnd_destroy_peer in ko2iblnd (IbpKref);
        #[hint] ksocknal_create_peer in ksocklnd (Address, Ptr<lnet_processid>);
        #[hint] ksocknal_destroy_peer in ksocklnd (Ptr<ksock_peer_ni>);
    }

    // Functions that we call, with all their arguments. Up to 2.15.5 the first three are libcfs's.
    called {
        cfs_cpt_current in lnet (Address, i32);
        cfs_percpt_lock in lnet (Address, i32);
        cfs_percpt_unlock in lnet (Address, i32);
        libcfs_nidstr_r in lnet (Ptr<Nid>, Address, u64);
        libcfs_lnd2str_r in lnet (u32, Address, u64);
        lnet_acceptor_port in lnet ();
        lnet_acceptor_port_bulk in lnet ();
        lnet_get_lnd_timeout in lnet ();
        LNetNIInit in lnet (u32);
        LNetNIFini in lnet ();
        LNetCtl in lnet (u32, Address);
        kiblnd_close_conn_locked in ko2iblnd (Ptr<kib_conn>, i32);
        ksocknal_close_conn_locked in ksocklnd (Ptr<ksock_conn>, i32);
    }

    // The same in every release. Debug information has only the enumerators among them, so the
    // macros are checked only against a tree's headers.
    constants {
        SOCKLND = 2;
        O2IBLND = 5;
        LOLND = 9;
        LNET_STATE_SHUTDOWN = 0;
        LNET_STATE_RUNNING = 1;
        LNET_DC_STATE_RUNNING = 1;
        LNET_MT_STATE_RUNNING = 1;
        LNET_MSG_ACK = 0;
        LNET_MSG_PUT = 1;
        LNET_MSG_GET = 2;
        LNET_MSG_REPLY = 3;
        LNET_PTL_LAZY = 0x1;
        LNET_PTL_MATCH_UNIQUE = 0x2;
        LNET_MT_HASH_SIZE = 256;
        LNET_NI_RECOVERY_PENDING = 0x1;
        LNET_PEER_NI_RECOVERY_PENDING = 0x2;
        LNET_NRBPOOLS = 3;
        LNET_NIDSTR_SIZE = 64;
        LNET_NI_STATUS_UP = 0x15aa_c0de;
        LNET_MAX_HEALTH_VALUE = 1000;
        LNET_PEER_MULTI_RAIL = 0x1;
        LNET_PEER_NO_DISCOVERY = 0x2;
        LNET_PEER_ROUTER_ENABLED = 0x4;
        LNET_PEER_LOCK_PRIMARY = 0x10_0000;
        LNET_LATENCY_PUT_EGRESS = 0;
        LNET_LATENCY_GET_RTT = 1;
        LNET_LATENCY_PUT_ACK_RTT = 2;
        IBLND_INIT_NOTHING = 0;
        SOCKNAL_INIT_NOTHING = 0;
        IBLND_CONN_ACTIVE_CONNECT = 1;
        IBLND_CONN_ESTABLISHED = 3;
        IBLND_DEV_PORT_DOWN = 0;
        IBLND_DEV_PORT_ACTIVE = 1;
        IBLND_MSG_MAGIC = 0x0be9_1b91;
        IBLND_REJECT_CONN_RACE = 1;
        IBLND_REJECT_NO_RESOURCES = 2;
        IBLND_REJECT_FATAL = 3;
        IBLND_REJECT_CONN_UNCOMPAT = 4;
        IBLND_REJECT_CONN_STALE = 5;
        IBLND_REJECT_RDMA_FRAGS = 6;
        IBLND_REJECT_MSG_QUEUE_SIZE = 7;
        IBLND_REJECT_INVALID_SRV_ID = 8;
        IBLND_REJECT_EARLY = 9;
        RDMA_CM_EVENT_CONNECT_REQUEST = 4;
        RDMA_CM_EVENT_REJECTED = 8;
        IB_CM_REJ_TIMEOUT = 4;
        IB_CM_REJ_INVALID_SERVICE_ID = 8;
        IB_CM_REJ_STALE_CONN = 10;
        IB_CM_REJ_CONSUMER_DEFINED = 28;
        SOCKLND_CONN_ANY = 0;
        SOCKLND_CONN_CONTROL = 1;
        SOCKLND_CONN_BULK_IN = 2;
        SOCKLND_CONN_BULK_OUT = 3;
    }
}
