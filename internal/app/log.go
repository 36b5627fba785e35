package app

import (
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"ackgate/internal/config"
)

// Each second, this many lines with one message are logged, and then one in
// this many. At the debug level all are.
const logSample = 100

func newLogger(c *config.Config, output io.Writer) *zap.Logger {
	// config allows only levels that zap knows.
	level, _ := zapcore.ParseLevel(c.LogLevel)

	var encoder zapcore.Encoder
	if c.LogFormat == "json" {
		format := zap.NewProductionEncoderConfig()
		format.EncodeTime = zapcore.RFC3339NanoTimeEncoder
		encoder = zapcore.NewJSONEncoder(format)
	} else {
		format := zap.NewDevelopmentEncoderConfig()
		format.EncodeTime = zapcore.TimeEncoderOfLayout("15:04:05.000")
		encoder = zapcore.NewConsoleEncoder(format)
	}
	core := zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(output)), level)
	if level > zapcore.DebugLevel {
		core = zapcore.NewSamplerWithOptions(core, time.Second, logSample, logSample)
	}
	return zap.New(core)
}
