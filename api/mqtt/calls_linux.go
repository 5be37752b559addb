package mqtt

import (
	"syscall"
	"unsafe"
)

// A socket's calls never wait, so the scheduler need not be told of them. Told, it wakes its monitor
// thread and hands the processor to another, whenever the kernel takes a little longer.

func sysRead(fd uintptr, p []byte) (int, error)  { return call(syscall.SYS_READ, fd, p) }
func sysWrite(fd uintptr, p []byte) (int, error) { return call(syscall.SYS_WRITE, fd, p) }

func call(number, fd uintptr, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(number, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
