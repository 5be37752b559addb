package inspect

import (
	"context"
	"math"

	"odograph/model"
)

const fragmentation = 1.5

var errNoSample = model.Invalid("nothing_to_sample",
	"no vehicle has keys to sample yet; give bytesPerVehicle", "还没有可供抽样的车辆键，请填写每车字节数").At("bytesPerVehicle")

// PlanQuery is the fleet to plan for.
type PlanQuery struct {
	Vehicles        int64   `query:"vehicles" default:"300000" minimum:"1" maximum:"1000000000"`
	Copies          int64   `query:"copies" default:"2" minimum:"1" maximum:"10" doc:"A master and its replicas."`
	ShardGiB        float64 `query:"shardGiB" default:"4" minimum:"0.1" maximum:"4096" doc:"The memory of one server."`
	BytesPerVehicle int64   `query:"bytesPerVehicle" minimum:"0" maximum:"1000000" doc:"By default, sampled from the live keys."`
}

// Plan is the memory that a fleet takes.
type Plan struct {
	BytesPerVehicle int64 `json:"bytesPerVehicle"`
	TotalBytes      int64 `json:"totalBytes" doc:"Bytes a vehicle × vehicles × copies × 1.5 for fragmentation."`
	Shards          int64 `json:"shards"`
	Servers         int64 `json:"servers"`
}

// Plan sizes Redis for a fleet.
func (s *Service) Plan(ctx context.Context, q PlanQuery) (Plan, error) {
	if q.BytesPerVehicle == 0 {
		keys, err := s.scan(ctx, sampleSize, false)
		if err != nil {
			return Plan{}, err
		}
		if q.BytesPerVehicle = keys.BytesPerVehicle; q.BytesPerVehicle == 0 {
			return Plan{}, errNoSample
		}
	}
	oneCopy := float64(q.BytesPerVehicle*q.Vehicles) * fragmentation
	shards := int64(math.Ceil(oneCopy / (q.ShardGiB * (1 << 30))))
	return Plan{BytesPerVehicle: q.BytesPerVehicle, TotalBytes: int64(oneCopy) * q.Copies, Shards: shards, Servers: shards * q.Copies}, nil
}
