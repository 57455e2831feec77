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
  %2: bool = if %1 {
    %3: u32x4 = wave_ballot true
    %4: u32 = extract %3, 1u
    %5: u32 = bit_count %4
    %6: u32 = extract %3, 0u
    %7: u32 = bit_count %6
    %8: u32 = add %5, %7
    %9: bool = eq %8, %0
    yield %9
  } else {
    yield false
  }
  %10: u32 = lane_index
  %11: u32 = dispatch_thread_id 0u
  %12: u32 = mul %11, 8u
  %13: u32 = add %12, 1u
  %14: u32 = add %12, 2u
  %15: u32 = add %12, 3u
  %16: u32 = add %12, 4u
  %17: u32 = add %12, 5u
  %18: u32 = add %12, 6u
  %19: u32 = add %12, 7u
  %20: u32, %21: u32, %22: u32, %23: u32, %24: u32, %25: u32, %26: u32, %27: u32, %28: u32, %29: u32, %30: u32, %31: u32, %32: u32, %33: u32, %34: u32, %35: u32 = if %2 {
    %36: u32 = and %10, 1u
    %37: bool = ne %36, 0u
    %38: u32 = select %37, 0u, 1u
    %39: u32 = xor %10, 1u
    %40: u32 = wave_shuffle %38, %39
    %41: u32 = select %37, 2u, 3u
    %42: u32 = wave_shuffle %41, %39
    %43: u32 = select %37, 4u, 5u
    %44: u32 = wave_shuffle %43, %39
    %45: u32 = select %37, 6u, 7u
    %46: u32 = wave_shuffle %45, %39
    %47: u32 = and %10, 2u
    %48: bool = ne %47, 0u
    %49: u32 = select %37, %40, 0u
    %50: u32 = select %37, %42, 2u
    %51: u32 = select %48, %49, %50
    %52: u32 = xor %10, 2u
    %53: u32 = wave_shuffle %51, %52
    %54: u32 = select %37, 1u, %40
    %55: u32 = select %37, 3u, %42
    %56: u32 = select %48, %54, %55
    %57: u32 = wave_shuffle %56, %52
    %58: u32 = select %37, %44, 4u
    %59: u32 = select %37, %46, 6u
    %60: u32 = select %48, %58, %59
    %61: u32 = wave_shuffle %60, %52
    %62: u32 = select %37, 5u, %44
    %63: u32 = select %37, 7u, %46
    %64: u32 = select %48, %62, %63
    %65: u32 = wave_shuffle %64, %52
    %66: u32 = and %10, 4u
    %67: bool = ne %66, 0u
    %68: u32 = select %48, %53, %49
    %69: u32 = select %48, %61, %58
    %70: u32 = select %67, %68, %69
    %71: u32 = xor %10, 4u
    %72: u32 = wave_shuffle %70, %71
    %73: u32 = select %48, %57, %54
    %74: u32 = select %48, %65, %62
    %75: u32 = select %67, %73, %74
    %76: u32 = wave_shuffle %75, %71
    %77: u32 = select %48, %50, %53
    %78: u32 = select %48, %59, %61
    %79: u32 = select %67, %77, %78
    %80: u32 = wave_shuffle %79, %71
    %81: u32 = select %48, %55, %57
    %82: u32 = select %48, %63, %65
    %83: u32 = select %67, %81, %82
    %84: u32 = wave_shuffle %83, %71
    %85: u32 = and %10, 7u
    %86: u32 = sub %10, %85
    %87: u32 = wave_shuffle %12, %86
    %88: u32 = add %86, 1u
    %89: u32 = wave_shuffle %12, %88
    %90: u32 = add %86, 2u
    %91: u32 = wave_shuffle %12, %90
    %92: u32 = add %86, 3u
    %93: u32 = wave_shuffle %12, %92
    %94: u32 = add %86, 4u
    %95: u32 = wave_shuffle %12, %94
    %96: u32 = add %86, 5u
    %97: u32 = wave_shuffle %12, %96
    %98: u32 = add %86, 6u
    %99: u32 = wave_shuffle %12, %98
    %100: u32 = add %86, 7u
    %101: u32 = wave_shuffle %12, %100
    %102: u32 = add %87, %85
    %103: u32 = select %67, %72, %68
    %104: u32 = add %89, %85
    %105: u32 = select %67, %76, %73
    %106: u32 = add %91, %85
    %107: u32 = select %67, %80, %77
    %108: u32 = add %93, %85
    %109: u32 = select %67, %84, %81
    %110: u32 = add %95, %85
    %111: u32 = select %67, %69, %72
    %112: u32 = add %97, %85
    %113: u32 = select %67, %74, %76
    %114: u32 = add %99, %85
    %115: u32 = select %67, %78, %80
    %116: u32 = add %101, %85
    %117: u32 = select %67, %82, %84
    yield %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117
  } else {
    yield %12, 0u, %13, 1u, %14, 2u, %15, 3u, %16, 4u, %17, 5u, %18, 6u, %19, 7u
  }
  %118: structured_buffer<u32, rw, dim1> = load @data
  %119: &storage [u32; 0] = contents %118
  %120: &storage u32 = access %119, %20
  store %120, %21
  %121: &storage u32 = access %119, %22
  store %121, %23
  %122: &storage u32 = access %119, %24
  store %122, %25
  %123: &storage u32 = access %119, %26
  store %123, %27
  %124: &storage u32 = access %119, %28
  store %124, %29
  %125: &storage u32 = access %119, %30
  store %125, %31
  %126: &storage u32 = access %119, %32
  store %126, %33
  %127: &storage u32 = access %119, %34
  store %127, %35
}
*/
