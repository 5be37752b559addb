package fleet

import (
	"cmp"
	"context"
	"net"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/fleet/vehicle"
)

// DeviceEndpoint is where a device connects.
type DeviceEndpoint struct {
	Host string `json:"host" doc:"Empty: the host that serves this API."`
	Port string `json:"port"`
	TLS  bool   `json:"tls"`
}

// RegisterDeviceEndpoint adds the operation that says where devices connect. bound gives the address that mqtt.listen got.
func RegisterDeviceEndpoint(api *rest.API, cfg model.MQTTConfig, bound func() string) {
	rest.Register(api, model.Operation{
		ID: "getDeviceEndpoint", Method: http.MethodGet, Path: "/device-endpoint", Access: vehicle.PermList + "|" + vehicle.PermAdd,
		Summary: "Say where devices connect",
	}, func(context.Context, *rest.None) (DeviceEndpoint, error) {
		var endpoint DeviceEndpoint
		endpoint.Host, endpoint.Port, _ = net.SplitHostPort(cmp.Or(cfg.TLSListen, bound()))
		if host, port, err := net.SplitHostPort(cfg.PublicAddress); err == nil {
			endpoint.Host, endpoint.Port = host, port
		} else if cfg.PublicAddress != "" {
			endpoint.Host = cfg.PublicAddress
		}
		_, plainPort, _ := net.SplitHostPort(bound())
		endpoint.TLS = endpoint.Port == "8883" || cfg.TLSListen != "" && endpoint.Port != plainPort
		if net.ParseIP(endpoint.Host).IsUnspecified() {
			endpoint.Host = ""
		}
		return endpoint, nil
	})
}
