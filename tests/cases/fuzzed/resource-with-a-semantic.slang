void computeMain(ByteAddressBuffer id : SV_DispatchThreadID) {} //! error cannot be read as `ByteAddressBuffer`
