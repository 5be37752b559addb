package model

import (
	"net/netip"
	"time"
)

// Clock tells the time. Tests move it to make things expire.
type Clock func() time.Time

// Size is a number of bytes, written like 100MB or 2GiB in settings.
type Size int64

// Config holds every setting; config.yaml describes each one. The tag `key` gives a setting's
// name, `default` its value when unset, `min` the least that is allowed and `oneof` the choices.
type Config struct {
	Data struct {
		Dir string `key:"dir" default:"./data"`
	} `key:"data"`
	Node struct {
		Name      string        `key:"name"`
		StopDelay time.Duration `key:"stop_delay" default:"0"`
	} `key:"node"`
	Log struct {
		Level  string `key:"level" default:"info" oneof:"debug info warn error"`
		Format string `key:"format" default:"text" oneof:"text json"`
	} `key:"log"`
	HTTP    HTTPConfig    `key:"http"`
	MQTT    MQTTConfig    `key:"mqtt"`
	MySQL   MySQLConfig   `key:"mysql"`
	Redis   RedisConfig   `key:"redis"`
	NATS    NATSConfig    `key:"nats"`
	Journal JournalConfig `key:"journal"`
	Auth    AuthConfig    `key:"auth"`
	SMS     SMSConfig     `key:"sms"`
	Mail    MailConfig    `key:"mail"`
	Webhook WebhookConfig `key:"webhook"`
	Files   struct {
		MaxSize Size   `key:"max_size" default:"1GiB" min:"1"`
		Dir     string `key:"dir"`
	} `key:"files"`
	Telemetry struct {
		OnlineTimeout time.Duration `key:"online_timeout" default:"90s" min:"1s"`
	} `key:"telemetry"`
	History struct {
		Retention time.Duration `key:"retention" default:"0"`
	} `key:"history"`
	ClickHouse struct {
		URL string `key:"url"`
	} `key:"clickhouse"`
	Kafka   KafkaConfig `key:"kafka"`
	Archive struct {
		Enabled   bool          `key:"enabled" default:"false"`
		Retention time.Duration `key:"retention" default:"0"`
	} `key:"archive"`
	S3 S3Config `key:"s3"`
}

// HTTPConfig is the section http.
type HTTPConfig struct {
	Listen         string         `key:"listen" default:"127.0.0.1:8000"`
	TLSCert        string         `key:"tls_cert"`
	TLSKey         string         `key:"tls_key"`
	RateLimit      int            `key:"rate_limit" default:"1200" min:"1"`
	MaxStreams     int            `key:"max_streams" default:"500" min:"1"`
	TrustedProxies []netip.Prefix `key:"trusted_proxies"`
}

// MQTTConfig is the section mqtt.
type MQTTConfig struct {
	Listen         string         `key:"listen" default:"127.0.0.1:1883"`
	TLSListen      string         `key:"tls_listen"`
	TLSCert        string         `key:"tls_cert"`
	TLSKey         string         `key:"tls_key"`
	PublicAddress  string         `key:"public_address"`
	Drain          time.Duration  `key:"drain" default:"5s"`
	TrustedProxies []netip.Prefix `key:"trusted_proxies"`
}

// MySQLConfig is the section mysql.
type MySQLConfig struct {
	DSN            string        `key:"dsn"`
	MaxConnections int           `key:"max_connections" default:"32" min:"8"`
	SlowStatement  time.Duration `key:"slow_statement" default:"500ms" min:"1ms"`
}

// RedisConfig is the section redis.
type RedisConfig struct {
	Addrs            []string      `key:"addrs"`
	Mode             string        `key:"mode" default:"single" oneof:"single sentinel cluster"`
	Master           string        `key:"master"`
	Username         string        `key:"username"`
	Password         string        `key:"password"`
	SentinelPassword string        `key:"sentinel_password"`
	DB               int           `key:"db" default:"0"`
	TLS              bool          `key:"tls" default:"false"`
	TLSCA            string        `key:"tls_ca"`
	Timeout          time.Duration `key:"timeout" default:"1s" min:"10ms"`
}

// NATSConfig is the section nats.
type NATSConfig struct {
	URL      string `key:"url"`
	Replicas int    `key:"replicas" default:"0"`
}

// JournalConfig is the section journal.
type JournalConfig struct {
	MaxSize Size `key:"max_size" default:"0"`
}

// AuthConfig is the section auth.
type AuthConfig struct {
	AdminPassword string        `key:"admin_password"`
	Captcha       bool          `key:"captcha" default:"true"`
	IdleTimeout   time.Duration `key:"idle_timeout" default:"30m" min:"1s"`
	MaxLifetime   time.Duration `key:"max_lifetime" default:"12h" min:"1s"`
	SingleLogin   bool          `key:"single_login" default:"false"`
}

// SMSConfig is the section sms.
type SMSConfig struct {
	WebhookURL     string `key:"webhook_url"`
	WebhookSecret  string `key:"webhook_secret"`
	Region         string `key:"region" default:"CN"`
	PhonePerMinute int    `key:"phone_per_minute" default:"1" min:"1"`
	PhonePerHour   int    `key:"phone_per_hour" default:"5" min:"1"`
	PhonePerDay    int    `key:"phone_per_day" default:"10" min:"1"`
	AddressPerHour int    `key:"address_per_hour" default:"20" min:"1"`
	TotalPerDay    int    `key:"total_per_day" default:"1000" min:"1"`
}

// MailConfig is the section mail.
type MailConfig struct {
	Host     string `key:"host"`
	Port     int    `key:"port" default:"587" min:"1"`
	Security string `key:"security" default:"starttls" oneof:"starttls tls none"`
	Username string `key:"username"`
	Password string `key:"password"`
	From     string `key:"from"`
}

// WebhookConfig is the section webhook.
type WebhookConfig struct {
	AllowNetworks []netip.Prefix `key:"allow_networks"`
}

// KafkaConfig is the section kafka.
type KafkaConfig struct {
	Brokers      []string `key:"brokers"`
	ReportsTopic string   `key:"reports_topic" default:"odograph.reports"`
	AlarmsTopic  string   `key:"alarms_topic" default:"odograph.alarms"`
	SASL         string   `key:"sasl" default:"none" oneof:"none plain scram-sha-256 scram-sha-512"`
	Username     string   `key:"username"`
	Password     string   `key:"password"`
	TLS          bool     `key:"tls" default:"false"`
	TLSCA        string   `key:"tls_ca"`
}

// S3Config is the section s3.
type S3Config struct {
	URL       string `key:"url"`
	Region    string `key:"region"`
	AccessKey string `key:"access_key"`
	SecretKey string `key:"secret_key"`
}
