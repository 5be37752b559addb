package vehicle

import (
	"strconv"
	"strings"

	"odograph/model"
	"odograph/service/sheet"
)

const labelPrefix = "label."

var importColumns = []sheet.Column{
	{Name: "vin", Required: true, Aliases: []string{"vin number", "vin code", "vehicle identification number", "chassis number", "车架号", "vin码", "vin号", "车辆识别码", "车辆识别代号"}},
	{Name: "secret", Aliases: []string{"密钥", "设备密钥"}},
	{Name: "deptId", Aliases: []string{"department id", "部门id", "部门编号"}},
	{Name: "dept", Aliases: []string{"department", "dept name", "branch", "部门", "部门名称", "所属部门", "分公司"}},
	{Name: "fleetId", Aliases: []string{"车队id", "车队编号"}},
	{Name: "fleet", Aliases: []string{"fleet name", "车队", "车队名称", "所属车队"}},
	{Name: "plate", Aliases: []string{"license plate", "licence plate", "number plate", "plate number", "plate no", "registration", "车牌", "车牌号", "车牌号码"}},
	{Name: "model", Aliases: []string{"vehicle model", "车型", "型号", "车辆型号"}},
	{Name: "ownerName", Aliases: []string{"owner", "owner's name", "车主", "车主姓名"}},
	{Name: "ownerPhone", Aliases: []string{"phone", "mobile", "phone number", "owner's phone", "车主电话", "车主手机", "车主手机号", "手机", "手机号", "手机号码", "电话", "联系电话"}},
	{Name: "deviceSn", Aliases: []string{"device", "device serial", "device serial number", "serial number", "sn", "设备sn", "设备号", "设备编号", "设备序列号"}},
	{Name: "iccid", Aliases: []string{"sim", "sim iccid", "sim卡号", "sim卡"}},
	{Name: "plan", Aliases: []string{"套餐", "服务套餐"}},
	{Name: "planExpiresAt", Aliases: []string{"plan expires", "plan expiry", "plan ends", "套餐到期", "套餐到期日", "套餐到期日期", "套餐到期时间"}},
	{Name: "insuranceExpiresAt", Aliases: []string{"insurance expires", "insurance expiry", "insurance ends", "保险到期", "保险到期日", "保险到期日期", "保险到期时间"}},
	{Name: "enabled", Aliases: []string{"active", "启用", "是否启用"}},
	{Name: "label", Family: true, Aliases: []string{"labels", "标签"}},
}

var (
	errNoVIN = model.Invalid("required", "the row has no VIN", "该行没有 VIN")
	errNotID = model.Invalid("bad_id", "%q is not an id; for a name, use the column %s", "%q 不是编号；如需按名称填写，请使用 %s 列")
)

// rowParser reads cells and gathers their faults. A blank cell is nil.
type rowParser struct {
	sheet.Row
	faults []*model.Error
}

func parseRow(cells sheet.Row, header []sheet.Heading) (importRow, []*model.Error) {
	row, p := importRow{Line: cells.Line}, &rowParser{Row: cells}
	if cells.Err != nil {
		return row, []*model.Error{model.ErrorOf(cells.Err)}
	}
	row.VIN = p.vin()
	f := &row.Fields
	for _, field := range textFields {
		*field.sent(f) = cell(p, field.name, p.Identifier)
	}
	if f.Secret = cell(p, "secret", p.Identifier); f.Secret != nil && strings.Trim(*f.Secret, "*") == "" {
		f.Secret = nil
	}
	f.DeptID, f.Enabled = p.id("deptId", "dept"), cell(p, "enabled", p.Bool)
	f.FleetID = sent(p.id("fleetId", "fleet"))
	f.PlanExpiresAt, f.InsuranceExpiresAt = sent(cell(p, "planExpiresAt", p.Time)), sent(cell(p, "insuranceExpiresAt", p.Time))
	f.Labels = p.labels(header)
	row.Dept, row.Fleet = tidy(p.Text("dept")), tidy(p.Text("fleet"))
	if fault := checkText(row.Fleet, maxFleetName); fault != nil {
		p.faults = append(p.faults, fault.At("fleet"))
	}
	faults := append(p.faults, f.check()...)
	if f.Secret != nil {
		row.SecretHash, f.Secret = model.HashVehicleSecret(row.VIN, *f.Secret), nil
	}
	row.Disabled = f.Enabled != nil && !*f.Enabled
	return row, faults
}

func cell[T any](p *rowParser, column string, parse func(string) (T, error)) *T {
	if p.Text(column) == "" {
		return nil
	}
	value, err := parse(column)
	if err != nil {
		p.faults = append(p.faults, model.ErrorOf(err).At(column))
		return nil
	}
	return &value
}

func sent[T any](value *T) model.Nullable[T] {
	return model.Nullable[T]{Sent: value != nil, Value: value}
}

func (p *rowParser) vin() string {
	written, err := p.Identifier("vin")
	vin, valid := model.VINOfCell(written)
	switch {
	case err != nil:
		p.faults = append(p.faults, model.ErrorOf(err).At("vin"))
	case written == "":
		p.faults = append(p.faults, errNoVIN.At("vin"))
	case !valid:
		p.faults = append(p.faults, errVIN.With(model.Clip(written, 64)).At("vin"))
	}
	return vin
}

func (p *rowParser) id(column, byName string) *int64 {
	return cell(p, column, func(string) (int64, error) {
		id, err := strconv.ParseInt(strings.TrimSuffix(p.Text(column), ".0"), 10, 64)
		if err != nil || id < 1 {
			return 0, errNotID.With(model.Clip(p.Text(column), 64), byName)
		}
		return id, nil
	})
}

func (p *rowParser) labels(header []sheet.Heading) map[string]string {
	labels := map[string]string{}
	for _, heading := range header {
		if name, isLabel := strings.CutPrefix(heading.Name, labelPrefix); isLabel {
			if value := cell(p, heading.Name, p.Identifier); value != nil {
				labels[name] = *value
			}
		}
	}
	return labels
}
