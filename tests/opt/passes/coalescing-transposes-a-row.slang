// On a GPU, eight lanes trade their scalars, and then write each row together.
RWStructuredBuffer<uint> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    for (uint k = 0; k < 8; k++)
        data[8 * t + k] = k;
}

/* Pass: store coalescing
Before {
  %0: structured_buffer<u32, rw, dim1> = load @data
  %1: &storage [u32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: u32 = mul %2, 8u
  %4: &storage u32 = access %1, %3
  store %4, 0u
  %5: u32 = add %3, 1u
  %6: &storage u32 = access %1, %5
  store %6, 1u
  %7: u32 = add %3, 2u
  %8: &storage u32 = access %1, %7
  store %8, 2u
  %9: u32 = add %3, 3u
  %10: &storage u32 = access %1, %9
  store %10, 3u
  %11: u32 = add %3, 4u
  %12: &storage u32 = access %1, %11
  store %12, 4u
  %13: u32 = add %3, 5u
  %14: &storage u32 = access %1, %13
  store %14, 5u
  %15: u32 = add %3, 6u
  %16: &storage u32 = access %1, %15
  store %16, 6u
  %17: u32 = add %3, 7u
  %18: &storage u32 = access %1, %17
  store %18, 7u
}
After {
  %0: u32 = lane_count
  %1: bool = le 32u, %0
  %2: u32 = lane_index
  %3: bool = if %1 {
    %4: u32x4 = wave_ballot true
    %5: bool = lt %2, 32u
    %6: u32 = convert %5
    %7: u32 = and %2, 31u
    %8: u32 = shl %6, %7
    %9: u32 = wave_or %8
    %10: bool = le 16u, %0
    %11: u32 = extract %4, 0u
    %12: u32 = select %10, %11, %9
    %13: u32 = bit_count %12
    %14: u32 = extract %4, 1u
    %15: u32 = select %10, %14, 0u
    %16: u32 = bit_count %15
    %17: u32 = add %13, %16
    %18: bool = eq %0, %17
    yield %18
  } else {
    yield false
  }
  %19: u32 = dispatch_thread_id 0u
  %20: u32 = mul %19, 8u
  %21: u32 = add %20, 1u
  %22: u32 = add %20, 2u
  %23: u32 = add %20, 3u
  %24: u32 = add %20, 4u
  %25: u32 = add %20, 5u
  %26: u32 = add %20, 6u
  %27: u32 = add %20, 7u
  %28: u32, %29: u32, %30: u32, %31: u32, %32: u32, %33: u32, %34: u32, %35: u32, %36: u32, %37: u32, %38: u32, %39: u32, %40: u32, %41: u32, %42: u32, %43: u32 = if %3 {
    %44: u32 = and %2, 1u
    %45: bool = ne %44, 0u
    %46: u32 = select %45, 0u, 1u
    %47: u32 = xor %2, 1u
    %48: u32 = wave_shuffle %46, %47
    %49: u32 = select %45, 2u, 3u
    %50: u32 = wave_shuffle %49, %47
    %51: u32 = select %45, 4u, 5u
    %52: u32 = wave_shuffle %51, %47
    %53: u32 = select %45, 6u, 7u
    %54: u32 = wave_shuffle %53, %47
    %55: u32 = and %2, 2u
    %56: bool = ne %55, 0u
    %57: u32 = select %45, %48, 0u
    %58: u32 = select %45, %50, 2u
    %59: u32 = select %56, %57, %58
    %60: u32 = xor %2, 2u
    %61: u32 = wave_shuffle %59, %60
    %62: u32 = select %45, 1u, %48
    %63: u32 = select %45, 3u, %50
    %64: u32 = select %56, %62, %63
    %65: u32 = wave_shuffle %64, %60
    %66: u32 = select %45, %52, 4u
    %67: u32 = select %45, %54, 6u
    %68: u32 = select %56, %66, %67
    %69: u32 = wave_shuffle %68, %60
    %70: u32 = select %45, 5u, %52
    %71: u32 = select %45, 7u, %54
    %72: u32 = select %56, %70, %71
    %73: u32 = wave_shuffle %72, %60
    %74: u32 = and %2, 4u
    %75: bool = ne %74, 0u
    %76: u32 = select %56, %61, %57
    %77: u32 = select %56, %69, %66
    %78: u32 = select %75, %76, %77
    %79: u32 = xor %2, 4u
    %80: u32 = wave_shuffle %78, %79
    %81: u32 = select %56, %65, %62
    %82: u32 = select %56, %73, %70
    %83: u32 = select %75, %81, %82
    %84: u32 = wave_shuffle %83, %79
    %85: u32 = select %56, %58, %61
    %86: u32 = select %56, %67, %69
    %87: u32 = select %75, %85, %86
    %88: u32 = wave_shuffle %87, %79
    %89: u32 = select %56, %63, %65
    %90: u32 = select %56, %71, %73
    %91: u32 = select %75, %89, %90
    %92: u32 = wave_shuffle %91, %79
    %93: u32 = and %2, 7u
    %94: u32 = sub %2, %93
    %95: u32 = wave_shuffle %20, %94
    %96: u32 = add %94, 1u
    %97: u32 = wave_shuffle %20, %96
    %98: u32 = add %94, 2u
    %99: u32 = wave_shuffle %20, %98
    %100: u32 = add %94, 3u
    %101: u32 = wave_shuffle %20, %100
    %102: u32 = add %94, 4u
    %103: u32 = wave_shuffle %20, %102
    %104: u32 = add %94, 5u
    %105: u32 = wave_shuffle %20, %104
    %106: u32 = add %94, 6u
    %107: u32 = wave_shuffle %20, %106
    %108: u32 = add %94, 7u
    %109: u32 = wave_shuffle %20, %108
    %110: u32 = add %95, %93
    %111: u32 = select %75, %80, %76
    %112: u32 = add %97, %93
    %113: u32 = select %75, %84, %81
    %114: u32 = add %99, %93
    %115: u32 = select %75, %88, %85
    %116: u32 = add %101, %93
    %117: u32 = select %75, %92, %89
    %118: u32 = add %103, %93
    %119: u32 = select %75, %77, %80
    %120: u32 = add %105, %93
    %121: u32 = select %75, %82, %84
    %122: u32 = add %107, %93
    %123: u32 = select %75, %86, %88
    %124: u32 = add %109, %93
    %125: u32 = select %75, %90, %92
    yield %110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125
  } else {
    yield %20, 0u, %21, 1u, %22, 2u, %23, 3u, %24, 4u, %25, 5u, %26, 6u, %27, 7u
  }
  %126: structured_buffer<u32, rw, dim1> = load @data
  %127: &storage [u32; 0] = contents %126
  %128: &storage u32 = access %127, %28
  store %128, %29
  %129: &storage u32 = access %127, %30
  store %129, %31
  %130: &storage u32 = access %127, %32
  store %130, %33
  %131: &storage u32 = access %127, %34
  store %131, %35
  %132: &storage u32 = access %127, %36
  store %132, %37
  %133: &storage u32 = access %127, %38
  store %133, %39
  %134: &storage u32 = access %127, %40
  store %134, %41
  %135: &storage u32 = access %127, %42
  store %135, %43
}
*/
