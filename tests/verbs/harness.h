/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tests of the verbs as a program sees them, on the two devices of scripts/in-guest/lab.sh. */
#ifndef XROCE_TESTS_VERBS_HARNESS_H
#define XROCE_TESTS_VERBS_HARNESS_H

#include <stdlib.h>
#include <string.h>

#include "common.h"

void register_test(bool is_case, const char *name, void (*function)(void));

/* A case of the suite "verbs". If its name starts with slow_, only `make test-full` runs it. */
#define TEST(name)	DEFINE_TEST(true, name)
/* No case by itself: a case of another suite sets the scene, and then runs `$VERBS name`. */
#define STEP(name)	DEFINE_TEST(false, name)

#define DEFINE_TEST(is_case, name)					\
	static void test_##name(void);					\
	static __attribute__((constructor)) void register_##name(void)	\
	{								\
		register_test(is_case, #name, test_##name);		\
	}								\
	static void test_##name(void)

void skip_unless(bool condition, const char *reason);
bool kernel_since(const char *version);
void check_equal(long long got, long long want, const char *what, const char *file, int line);

#define EQUAL(got, want)	check_equal(got, want, #got, __FILE__, __LINE__)
#define CHECK(condition)	check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
/* For a verb that returns a pointer. */
#define FAILS(call, err)	check_equal((call) ? 0 : errno, err, #call, __FILE__, __LINE__)

#define COUNT(array)	(sizeof(array) / sizeof(*(array)))

#define MIB		(1024 * 1024)
#define MEMORY		(4 << 20)
#define NO_SUCH_QP	0xabcdef
#define ACK_TIMEOUT	14
#define QKEY		0x1234
#define QUIET		300	/* milliseconds without an event that must not come */
#define PATIENCE	60	/* seconds */

struct host {
	struct ibv_context *context;
	struct address address[2];	/* IPv4 on port 1, and IPv6 on port 2 */
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	uint8_t *memory;
	struct ibv_qp *qp;

	/* On an XRC target */
	struct ibv_xrcd *xrcd;
	struct ibv_srq *srq;
	uint32_t srqn;
};

/* @name is 'a' or 'b'. The host has no QP yet. */
struct host open_host(char name);
/* The same on any device, with one address. */
struct host open_host_at(const char *device, const char *address);

/* Gives the host an RC QP for the ibv_wr_*() calls, which signals every request. */
struct ibv_qp_ex *use_extended_qp(struct host *host, uint64_t operations);

/* Takes a UD QP to RTS, with QKEY. */
void start_datagram_qp(struct ibv_qp *qp, int port);

/* For XRC, pass IBV_QPT_XRC_SEND: a is the initiator, and b the target. */
void create_qps(struct host *a, struct host *b, enum ibv_qp_type type);
void connect_qps(struct host *a, struct host *b, uint8_t timeout);
/* Opens both hosts, and does the two steps above. */
void connect_hosts(struct host *a, struct host *b, enum ibv_qp_type type);
void reconnect_qps(struct host *a, struct host *b);
/* Gives the host an RC QP with a small SRQ. */
void use_plain_srq(struct host *host);
void become_target(struct host *host, int domain_fd);
struct ibv_ah_attr path_between(const struct host *from, const struct host *to, int port);
/* Loads a path at both ends, and returns once they are armed. UC needs a packet each way. */
void arm_hosts(struct host *a, struct host *b, int port);
void set_state(struct ibv_qp *qp, enum ibv_qp_state state);

struct ibv_sge sge_at(const struct host *host, size_t offset, uint32_t length);
/* Fills in @to's key and SRQ, and signals. The remote address is @remote bytes into its memory. */
int post_send(struct host *from, const struct host *to, struct ibv_send_wr wr, size_t remote);
int post_recv(struct host *host, uint64_t id, struct ibv_sge sge);
/* A checked send of a few packets. */
void transfer(struct host *from, struct host *to);
/* Some of every reliable operation from a to b, all in flight at once, and checked. */
void mixed_round(struct host *a, struct host *b);

/* A region of over 2 GiB, in place of the host's memory: one piece of PIECE bytes, many times. */
struct ibv_mr *register_pieces(struct host *host);
#define PIECE	(63 << 20)

/* Replaces the host's memory with a new mapping, with these @flags, and an on-demand region. */
void use_paged_memory(struct host *host, int flags, bool implicit);
/* Returns a dma-buf on a memfd with these @flags. */
int make_udmabuf(size_t size, unsigned int flags);

/* These wait. Events of ports are passed over, unless @type is one. */
struct ibv_wc expect_completion(struct host *host, uint64_t id, enum ibv_wc_status status);
struct ibv_async_event expect_event(struct host *host, enum ibv_event_type type);
void expect_qp_event(struct host *host, enum ibv_event_type type);
void expect_no_event(struct host *host);
/* Expects the event for the host's QP, and that it is then on @port. */
void expect_migration(struct host *host, int port);
void expect_path(struct ibv_ah_attr got, struct ibv_ah_attr want);
void wait_until_armed(struct ibv_qp *qp);
bool readable(int fd, int milliseconds);

/* Runs a command in bash with lab.sh's functions, and returns its exit status. */
__attribute__((format(printf, 1, 2))) int run(const char *format, ...);
#define RUN(...)	EQUAL(run(__VA_ARGS__), 0)
/* The same for a program and its arguments, without a shell. It must succeed. */
__attribute__((format(printf, 1, 2))) const char *output_of(const char *format, ...);
#define XROCE(...)	output_of("xroce " __VA_ARGS__)

/* The rest is the format of an extended regular expression, which must match or must not. */
__attribute__((format(printf, 5, 6)))
void check_match(bool wanted, const char *file, int line, const char *text,
		 const char *format, ...);
#define MATCHES(text, ...)	check_match(true, __FILE__, __LINE__, text, __VA_ARGS__)
#define LACKS(text, ...)	check_match(false, __FILE__, __LINE__, text, __VA_ARGS__)

/* A port's, by its path below ports/PORT in sysfs. */
long long read_counter(const struct host *host, int port, const char *path);
#define COUNTED(host, name)	read_counter(host, 1, "hw_counters/" name)

#define SILENCE(interface)	RUN("tc -netns a qdisc add dev " interface " root netem loss 100%%")
#define MEND(interface)		RUN("tc -netns a qdisc delete dev " interface " root")

/* Writes to a file of the kernel's. */
__attribute__((format(printf, 2, 3))) void set_file(const char *path, const char *format, ...);
/* The number after @label in such a file. */
long long read_number(const char *path, const char *label);
/* Of the kernel's log, in bytes. */
int log_length(void);

/* Between the processes of a test. */
void tell(int fd, uint32_t value);
uint32_t hear(int fd);
/* Runs @function in a child. Each of the two gets one end of a socket pair. */
int spawn(void (*function)(int parent, int domain), int domain, pid_t *pid);
void expect_exit(pid_t pid);

#endif
