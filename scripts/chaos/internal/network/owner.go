//go:build linux

package network

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Peers' traffic is encrypted and all comes from one address, so a proxy asks
// the kernel which process is calling. /proc/net/tcp has the answer too, but
// reading it takes longer than a failover.

// diagnosis is a netlink header and an inet_diag_req_v2; see sock_diag(7).
type diagnosis struct {
	Header                      unix.NlMsghdr
	Family, Protocol            uint8
	_                           [2]byte
	States                      uint32
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	_                           uint32
	Cookie                      uint64
}

// inodeOffset is where the answer, an inet_diag_msg, has idiag_inode.
const inodeOffset = unix.SizeofNlMsghdr + 68

// peerInode names the socket at the far end of a loopback connection. It is zero if that has closed.
func peerInode(conn net.Conn) uint32 {
	far, near := conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr)
	question := diagnosis{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: ^uint32(0), Cookie: ^uint64(0)}
	question.Header = unix.NlMsghdr{Len: uint32(binary.Size(question)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(question.SourcePort[:], uint16(far.Port))
	binary.BigEndian.PutUint16(question.DestinationPort[:], uint16(near.Port))
	copy(question.Source[:], far.IP.To4())
	copy(question.Destination[:], near.IP.To4())

	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0
	}
	kernel := os.NewFile(uintptr(fd), "sock_diag")
	defer kernel.Close()
	if binary.Write(kernel, binary.NativeEndian, question) != nil {
		return 0
	}
	answer := make([]byte, 1024)
	size, err := kernel.Read(answer)
	if err != nil || size < inodeOffset+4 || binary.NativeEndian.Uint16(answer[4:]) != unix.SOCK_DIAG_BY_FAMILY {
		return 0
	}
	return binary.NativeEndian.Uint32(answer[inodeOffset:])
}

func holdsSocket(pid int, inode uint32) bool {
	dir, socket := fmt.Sprintf("/proc/%d/fd/", pid), fmt.Sprintf("socket:[%d]", inode)
	descriptors, _ := os.ReadDir(dir) // a process that has ended holds none
	return slices.ContainsFunc(descriptors, func(fd os.DirEntry) bool {
		target, _ := os.Readlink(dir + fd.Name())
		return target == socket
	})
}
