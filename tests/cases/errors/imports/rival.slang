module rival;

public static const int kShared = 2;
