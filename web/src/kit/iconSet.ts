// The console's icons, which a menu entry chooses from too. All of Element Plus's would be four times as many.
// prettier-ignore
export {
  Aim, ArrowLeft, ArrowRight, Avatar, Bell, Box, Calendar, ChatDotRound, Check, CircleClose, Close, Coin, Collection, Compass,
  Connection, CopyDocument, Cpu, DataBoard, Delete, Document, Download, Edit, Expand, Filter, Flag, Fold, Folder, FullScreen,
  House, Key, Link, Location, Lock, MapLocation, Menu, Minus, Money, Monitor, Moon, MoreFilled, Notebook, Odometer,
  OfficeBuilding, Operation, Phone, Picture, PieChart, Plus, Postcard, Promotion, Reading, Refresh, Search, SetUp, Setting,
  Stamp, Star, Sunny, Tickets, Timer, Tools, Top, TopRight, TrendCharts, Upload, UploadFilled, User, Van, VideoPause,
  VideoPlay, Warning,
} from '@element-plus/icons-vue'
