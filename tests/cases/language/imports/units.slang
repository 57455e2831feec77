module units;

public static const float kInch = 2.5;
