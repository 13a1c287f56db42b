package cluster

import (
	"bytes"
	"context"

	corev1 "k8s.io/api/core/v1"
)

// maxLineBytes is how long the lines of a log may be on average before it is cut short.
const maxLineBytes = 1 << 10

// Log returns the last lines of a container's log, or of its previous run's.
func (c *Client) Log(
	ctx context.Context, pod *corev1.Pod, container string, previous bool, lines int64,
) (string, error) {
	limit := lines * maxLineBytes
	options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: &lines, LimitBytes: &limit}
	content, err := c.Typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	if int64(len(content)) >= limit { // The mask might not know half of a secret.
		content = append(content[:bytes.LastIndexByte(content, '\n')+1], "(cut short)"...)
	}
	return string(content), err
}
