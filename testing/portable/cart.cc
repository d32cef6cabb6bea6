// SPDX-License-Identifier: GPL-2.0
/* One thread waits for a mutex. The lock and the function that holds it have mangled names. */
#include <chrono>
#include <fstream>
#include <future>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>

namespace shop {

std::mutex cart_lock;

static bool sleeps_on_lock(pid_t tid)
{
	std::ifstream file("/proc/self/task/" + std::to_string(tid) + "/syscall");
	std::string number;
	void *address = nullptr;

	file >> number >> address;
	return address == &cart_lock;
}

void checkout()
{
	std::promise<pid_t> started;

	cart_lock.lock();
	std::thread waiter([&] {
		started.set_value(gettid());
		std::lock_guard<std::mutex> guard(cart_lock);
	});
	for (pid_t tid = started.get_future().get(); !sleeps_on_lock(tid);)
		std::this_thread::sleep_for(std::chrono::milliseconds(1));
	std::this_thread::sleep_for(std::chrono::milliseconds(100));
	cart_lock.unlock();
	waiter.join();
}

}

int main()
{
	shop::checkout();
}
