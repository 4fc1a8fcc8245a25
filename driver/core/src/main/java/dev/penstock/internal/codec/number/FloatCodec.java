package dev.penstock.internal.codec.number;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.codec.base.ShortestDecimal;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import java.math.BigDecimal;

/** float4 and float8. */
public enum FloatCodec implements ScalarCodec<Number> {
  FLOAT4(6),
  FLOAT8(15);

  /** The server prints an exponent from this power of ten upwards. */
  private final int scientificFrom;

  FloatCodec(int scientificFrom) {
    this.scientificFrom = scientificFrom;
  }

  @Override
  public Number decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, this == FLOAT4 ? 4 : 8);
    return switch (this) {
      case FLOAT4 -> Float.valueOf(Float.intBitsToFloat(Bytes.int32(data, at)));
      case FLOAT8 -> Double.valueOf(Double.longBitsToDouble(Bytes.int64(data, at)));
    };
  }

  @Override
  public Number parse(String text) {
    return switch (this) {
      case FLOAT4 -> Float.valueOf(text);
      case FLOAT8 -> Double.valueOf(text);
    };
  }

  @Override
  public String format(Number value) {
    double wide = value.doubleValue();
    if (!Double.isFinite(wide)) {
      return value.toString();
    }
    String sign = Math.copySign(1, wide) < 0 ? "-" : "";
    BigDecimal magnitude = ShortestDecimal.of(value).abs().stripTrailingZeros();
    int exponent = magnitude.precision() - magnitude.scale() - 1;
    if (exponent >= -4 && exponent < scientificFrom) {
      return sign + magnitude.toPlainString();
    }
    return sign
        + magnitude.movePointLeft(exponent).stripTrailingZeros().toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  @Override
  public Number accept(Object argument) {
    Class<? extends Number> javaType = this == FLOAT4 ? Float.class : Double.class;
    return Conversions.to(javaType, argument);
  }

  @Override
  public void encode(Number value, WireBuffer out) {
    switch (this) {
      case FLOAT4 -> out.int32(Float.floatToRawIntBits(value.floatValue()));
      case FLOAT8 -> out.int64(Double.doubleToRawLongBits(value.doubleValue()));
    }
  }
}
