// SPDX-License-Identifier: GPL-2.0
/*
 * A user of the RDMA connection manager that says what a test tells it to, for the answers that
 * a real LND gives only by chance. The lab's kernel has no such interface for user space.
 *
 * Each parameter is a command, and a write to it returns when that is done. DATA is private data
 * in hexadecimal, and an ENDPOINT is an IPv4 address and a port, as in 192.168.2.2:987.
 *
 *	listen ENDPOINT		Listens. Requests wait until they are answered.
 *	await			Waits until a request has come.
 *	accept DATA		Waits for a request, and accepts it without a queue pair.
 *	reject DATA		Waits for a request, and refuses it.
 *	connect ENDPOINT ENDPOINT DATA
 *				Asks from the first to the second, and fails unless it is refused.
 *				The parameter "refusal" then has that private data.
 */
#include <linux/inet.h>
#include <linux/kfifo.h>
#include <linux/module.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#define TIMEOUT_MS	60000
#define DATA_SIZE	56
/* No queue pair has this number. */
#define QP_NUMBER	0xabcdef

static char refusal[2 * DATA_SIZE + 1];
module_param_string(refusal, refusal, sizeof(refusal), 0444);

/* The kernel runs one command at a time, and gives the listener one request at a time. */
static DEFINE_KFIFO(requests, struct rdma_cm_id *, 64);
static DECLARE_WAIT_QUEUE_HEAD(requested);
static struct rdma_cm_id *listener, *accepted;

static DECLARE_COMPLETION(stepped);
static enum rdma_cm_event_type last_step;

static int on_listeners_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return 0;
	if (!kfifo_put(&requests, id))
		return -ENOSPC;
	wake_up(&requested);
	return 0;
}

static int on_connectors_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct rdma_conn_param *answer = &event->param.conn;

	if (event->event == RDMA_CM_EVENT_REJECTED)
		*bin2hex(refusal, answer->private_data,
			 min_t(size_t, answer->private_data_len, DATA_SIZE)) = '\0';
	last_step = event->event;
	complete(&stepped);
	return 0;
}

/* Moves @text past the endpoint. */
static int parse_endpoint(const char **text, struct sockaddr_in *endpoint)
{
	u16 port;
	int used;

	*endpoint = (struct sockaddr_in){ .sin_family = AF_INET };
	if (!in4_pton(*text, -1, (u8 *)&endpoint->sin_addr, ':', text) ||
	    sscanf(*text, ":%hu%n", &port, &used) != 1)
		return -EINVAL;
	endpoint->sin_port = htons(port);
	*text = skip_spaces(*text + used);
	return 0;
}

static int parse_data(const char *text, u8 *data, struct rdma_conn_param *parameters)
{
	size_t size = strcspn(text, "\n") / 2;

	*parameters = (struct rdma_conn_param){
		.private_data = data,
		.private_data_len = size,
		.qp_num = QP_NUMBER,
	};
	return size > DATA_SIZE || hex2bin(data, text, size) ? -EINVAL : 0;
}

static int mock_listen(const char *text, const struct kernel_param *unused)
{
	struct sockaddr_in endpoint;
	struct rdma_cm_id *id;

	if (listener || parse_endpoint(&text, &endpoint))
		return -EINVAL;
	id = rdma_create_id(&init_net, on_listeners_event, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	listener = id;
	return rdma_bind_addr(id, (void *)&endpoint) ?: rdma_listen(id, 0);
}

static int mock_await(const char *text, const struct kernel_param *unused)
{
	long left = wait_event_interruptible_timeout(requested, !kfifo_is_empty(&requests),
						     msecs_to_jiffies(TIMEOUT_MS));

	return left > 0 ? 0 : -ETIMEDOUT;
}

static int answer(const char *text, bool accept)
{
	struct rdma_conn_param parameters;
	struct rdma_cm_id *id;
	u8 data[DATA_SIZE];
	int rc = parse_data(text, data, &parameters) ?: mock_await(NULL, NULL);

	if (rc || !kfifo_get(&requests, &id))
		return rc ?: -EAGAIN;
	rdma_lock_handler(id);
	rc = accept ? rdma_accept(id, &parameters) :
		      rdma_reject(id, data, parameters.private_data_len, IB_CM_REJ_CONSUMER_DEFINED);
	rdma_unlock_handler(id);
	/* Destroying it now would refuse it after all. */
	if (accept)
		swap(id, accepted);
	if (id)
		rdma_destroy_id(id);
	return rc;
}

static int mock_accept(const char *text, const struct kernel_param *unused)
{
	return answer(text, true);
}

static int mock_reject(const char *text, const struct kernel_param *unused)
{
	return answer(text, false);
}

static int expect(enum rdma_cm_event_type step)
{
	if (wait_for_completion_interruptible_timeout(&stepped, msecs_to_jiffies(TIMEOUT_MS)) <= 0)
		return -ETIMEDOUT;
	return last_step == step ? 0 : -EPROTO;
}

static int mock_connect(const char *text, const struct kernel_param *unused)
{
	struct rdma_conn_param parameters;
	struct sockaddr_in from, to;
	struct rdma_cm_id *id;
	u8 data[DATA_SIZE];
	int rc;

	if (parse_endpoint(&text, &from) || parse_endpoint(&text, &to) ||
	    parse_data(text, data, &parameters))
		return -EINVAL;
	id = rdma_create_id(&init_net, on_connectors_event, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	reinit_completion(&stepped);
	rc = rdma_resolve_addr(id, (void *)&from, (void *)&to, TIMEOUT_MS) ?:
	     expect(RDMA_CM_EVENT_ADDR_RESOLVED) ?:
	     rdma_resolve_route(id, TIMEOUT_MS) ?:
	     expect(RDMA_CM_EVENT_ROUTE_RESOLVED) ?:
	     rdma_connect(id, &parameters) ?:
	     expect(RDMA_CM_EVENT_REJECTED);
	rdma_destroy_id(id);
	return rc;
}

module_param_call(listen, mock_listen, NULL, NULL, 0200);
module_param_call(await, mock_await, NULL, NULL, 0200);
module_param_call(accept, mock_accept, NULL, NULL, 0200);
module_param_call(reject, mock_reject, NULL, NULL, 0200);
module_param_call(connect, mock_connect, NULL, NULL, 0200);

static void __exit rdma_mock_exit(void)
{
	struct rdma_cm_id *id;

	if (listener)
		rdma_destroy_id(listener);
	if (accepted)
		rdma_destroy_id(accepted);
	while (kfifo_get(&requests, &id))
		rdma_destroy_id(id);
}
module_exit(rdma_mock_exit);

MODULE_DESCRIPTION("A scripted user of the RDMA connection manager, to test lnet_sysfs");
MODULE_LICENSE("GPL");
